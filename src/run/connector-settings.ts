// What the connectors of every kind of endpoint need to turn settings into this run's values.

import type { Schema } from "../../dsl/columns/column-type.js";
import type { FileOptions } from "../../dsl/endpoints/file-options.js";
import type { Setting } from "../../dsl/workflow/ref.js";
import { DEFAULT_MAX_ROW_SIZE } from "../../runtime/connectors/raw-text.js";
import type { DestinationConnector, SourceConnector } from "../../runtime/plan/connectors.js";
import { invalidOption } from "../../runtime/values/invalid-option.js";
import { bytesOf } from "../../runtime/values/sizes.js";
import type { Resolver } from "../../runtime/workflow/values/resolver.js";

export interface Surroundings {
  readonly parameters: Resolver;
  /** Where relative paths start. */
  readonly folder: string;
}

export type Role = "source" | "destination";

/** Options with their Refs resolved, and not yet checked. */
export type Given = Readonly<Record<string, unknown>>;

/** Makes the connectors of one kind of endpoint. The Refs in its options have been given their values. */
export interface Connectors<Spec> {
  source?(spec: Spec, surroundings: Surroundings, columns: Schema): SourceConnector | Promise<SourceConnector>;
  destination?(
    spec: Spec,
    surroundings: Surroundings,
    columns: Schema,
  ): DestinationConnector | Promise<DestinationConnector>;
}

export function pathOf(spec: { readonly path: Setting<string> | undefined }, parameters: Resolver): string {
  const path = parameters.resolve(spec.path);
  if (typeof path === "string" && path !== "" && !path.includes("\0")) return path;
  throw invalidOption("path", path, "Give text, or a Ref to text.");
}

export function maxRowSizeOf({ maxRowSize }: FileOptions): number {
  return bytesOf("maxRowSize", maxRowSize ?? DEFAULT_MAX_ROW_SIZE, 256 * 2 ** 20);
}

/** Undefined if the option is not set. */
export function choiceOf<const Choice>(option: string, given: unknown, choices: readonly Choice[]): Choice | undefined {
  if (given === undefined || choices.includes(given as Choice)) return given as Choice | undefined;
  const quoted = choices.map((choice) => `"${choice}"`);
  throw invalidOption(option, given, `Give ${quoted.slice(0, -1).join(", ")} or ${quoted.at(-1)}.`);
}

/** Undefined for UTF-8, which needs no conversion. ASCII is read as the part of UTF-8 that it is. */
export async function encodingOf(given: unknown, role: Role = "source"): Promise<string | undefined> {
  if (given === undefined || /^utf-?8$/i.test(String(given))) return undefined;
  if (role === "source" && /ascii$/i.test(String(given))) return undefined;
  return (await import("../../runtime/connectors/encodings.js")).checkEncoding(given);
}

/** The declared text column that takes the name of each row's file, if `fileColumn` names one. */
export function fileColumnOf({ fileColumn }: FileOptions, columns: Schema): string | undefined {
  const type = columns.find(({ name }) => name === fileColumn)?.type;
  if (fileColumn === undefined || type?.kind === "string") return fileColumn;
  throw invalidOption("fileColumn", fileColumn, "Give the name of a column that is declared as t.string().");
}
