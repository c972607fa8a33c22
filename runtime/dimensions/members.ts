// A dimension's rows and a load's, reduced to what decides between them.

import { RunError } from "../../dsl/errors.js";
import { TICKS_PER_DAY, TICKS_PER_MILLISECOND, TICKS_PER_MINUTE } from "../../dsl/values/calendar.js";
import type { DimensionShape } from "../plan/dimension.js";
import type { Scalar, Stamp } from "../values/codec.js";

/** A value as text that only equal values share. */
export type Text = string | null;

export interface Member {
  readonly fixed: readonly Text[];
  readonly type1: string;
  readonly type2: string;
  /** Whether it only holds a place. */
  readonly isInferred: boolean;
}

/** A row of the dimension. */
export interface Version extends Member {
  readonly isCurrent: boolean;
  readonly start?: bigint;
  /** Not for the current one. */
  readonly end?: bigint;
  /** Its surrogate key, if that is known. */
  readonly rank?: bigint;
  readonly flaw?: "badFlag" | "badTime";
}

/** A row of the load. */
export interface Change extends Member {
  readonly isDelete: boolean;
  /** When it took effect, if the flow says. */
  readonly time?: bigint;
}

/** @param texts Its attributes, in the order of `attributesOf`. */
export function memberOf(
  { fixed, type1, inferred }: DimensionShape,
  texts: readonly Text[],
  isFlagged = false,
): Member {
  const split = fixed.length + type1.length;
  return {
    fixed: texts.slice(0, fixed.length),
    type1: JSON.stringify(texts.slice(fixed.length, split)),
    type2: JSON.stringify(texts.slice(split)),
    isInferred: isFlagged || (inferred !== undefined && !inferred.column && texts.every((text) => text === null)),
  };
}

/** A number's text, whatever its scale. */
export const withoutTrailingZeros = (text: string): string => text.replace(/\.0+$|(\.\d*?)0+$/, "$1");

/** A date or a timestamp as a count of ticks. One without an offset is taken for UTC. */
export function instantOf(scalar: Scalar | null): bigint | undefined {
  if (scalar === null) return undefined;
  if (typeof scalar === "number") return BigInt(scalar) * BigInt(TICKS_PER_DAY);
  const { epochDay, ticks, offsetMinutes = 0 } = scalar as Stamp & { offsetMinutes?: number };
  return BigInt(epochDay) * BigInt(TICKS_PER_DAY) + BigInt(ticks - offsetMinutes * TICKS_PER_MINUTE);
}

const FAULTS = {
  twoCurrent: ["has more than one current version", "Expire all but one, or check the key."],
  badFlag: ["has a version whose flag is neither yes nor no", "Give both values: current: { column, yes, no }."],
  badTime: [
    "has a version whose start or end cannot be read",
    'If that is an end of infinity, add openEnd: "infinity".',
  ],
  openEnd: [
    "has no current version, and one that ends years from now",
    "If that marks the current one, give the value as openEnd.",
  ],
} as const;

const TEN_YEARS = 3653n * BigInt(TICKS_PER_DAY);

/** Refuses a member that a load cannot be compared with. */
export function checkVersions(versions: readonly Version[], showKey: () => string): void {
  const fault = versions.length > 0 && faultOf(versions);
  if (!fault) return;
  const [complaint, hint] = FAULTS[fault];
  throw new RunError({ code: "invalid_dimension", reason: `The member with ${showKey()} ${complaint}.`, hint });
}

function faultOf(versions: readonly Version[]): keyof typeof FAULTS | undefined {
  const flaw = versions.find((version) => version.flaw !== undefined)?.flaw;
  const currents = versions.filter(({ isCurrent }) => isCurrent).length;
  if (flaw !== undefined || currents > 0) return flaw ?? (currents > 1 ? "twoCurrent" : undefined);
  const farOff = BigInt(Date.now()) * BigInt(TICKS_PER_MILLISECOND) + TEN_YEARS;
  return versions.some(({ end = 0n }) => end > farOff) ? "openEnd" : undefined;
}
