// The code that keeps a value from reaching a database's column that would change it.
import { scaleOf, type ValueType } from "../../dsl/columns/column-type.js";
import type { DatabaseColumn } from "../../runtime/plan/database-column.js";
import type { GuardedColumn } from "../../runtime/plan/guarded-column.js";
import { storageOf } from "../../runtime/values/codec.js";
import { sentType } from "../../runtime/values/column-fit.js";
import { rangeOf } from "../../runtime/values/number-codecs.js";
import { type Code, code, data, join } from "../codegen/code.js";
import type { ErrorRoute } from "../codegen/error-route.js";
import type { SpanCode, Value } from "../codegen/row.js";
import type { SegmentBuilder } from "../codegen/segment-builder.js";
import { computedFrom, computedNull } from "./computed.js";
import { decoded, lengthOf } from "./scalar-table.js";
import { fitsUnchanged } from "./widening.js";

/** The value as it is sent. Where it needs no converting it stays where it lies, and so can be copied as a file had it. */
export function fitted(
  segment: SegmentBuilder,
  errors: ErrorRoute,
  value: Value,
  target: GuardedColumn & { readonly isKey: boolean },
  column: DatabaseColumn,
): Value {
  const { name, onError, isKey } = target;
  const fitter = () =>
    segment.sharedConstant("fit", code`${segment.use("fitterOf")}(${data(value.type)}, ${data(column)})`);
  const call = () => code`${fitter()}(${decoded(segment, value)})`;
  const mode = onError === "redirect" ? onError : "fail";
  if (isKey && value.isNull) errors.check(mode, name, value.isNull, code`throw ${segment.use("nullKey")}(${name});`);
  const suspicions = sentType(value.type, column) === value.type ? suspicionsOf(value, column) : undefined;
  if (suspicions?.length === 0) return value;
  if (suspicions === undefined || onError === "null") {
    const type = sentType(target.type, column);
    const sent = computedFrom(segment, type, call());
    const body = code`return ${value.isNull ? code`${value.isNull} ? ${computedNull(type)} : ${sent}` : sent};`;
    return errors.compute({ name, type, onError: isKey ? mode : onError }, segment.outline(name, body), []);
  }
  const isSuspect = join(suspicions, " || ");
  errors.check(mode, name, value.isNull ? code`!(${value.isNull}) && (${isSuspect})` : isSuspect, code`${call()};`);
  return value;
}

/** Cheap tests, one of which is true of any value that does not fit. */
function suspicionsOf({ type, scalar, span }: Value, { type: held, takes, limits = {} }: DatabaseColumn): Code[] {
  const { length, range, step, countsThirds, isUtcOnly, keepsNumbersInBinary, refuses = [] } = limits;
  const number = scalar as Code;
  if (range || length?.isFixed || countsThirds || keepsNumbersInBinary || (step && held.kind === "decimal"))
    return [code`true`];
  const tests: Code[] = [];
  if (takes === undefined && !fitsUnchanged(type, held)) tests.push(...beyondType(type, held, number, span));
  // No text has more characters or UTF-16 units than bytes.
  if (length) tests.push(code`${lengthOf(span as SpanCode)} > ${length.most}`);
  if (step) tests.push(code`${storageOf(type) === "stamp" ? code`${number}.ticks` : number} % ${step} !== 0`);
  if (isUtcOnly) tests.push(code`${number}.offsetMinutes !== 0`);
  // A NUL is left to the driver or the server, which refuse it.
  if (type.kind === "float" && refuses.length > 0) tests.push(code`!Number.isFinite(${number})`);
  return tests;
}

function beyondType(type: ValueType, held: ValueType, number: Code, span: SpanCode | undefined): Code[] {
  if (held.kind === "string") return [code`${lengthOf(span as SpanCode)} > ${held.maxLength as number}`];
  if (held.kind === "float") return held.bits === 64 ? [] : [code`true`];
  if (scaleOf(type) > scaleOf(held)) return [code`true`];
  const factor = 10n ** BigInt(scaleOf(held) - scaleOf(type));
  // Bounds past 2^53 are drawn in, which only makes a few more values suspect.
  const [least, most] = rangeOf(held as Parameters<typeof rangeOf>[0]).map((bound) =>
    Math.max(Number.MIN_SAFE_INTEGER, Math.min(Number.MAX_SAFE_INTEGER, Number(BigInt(bound) / factor))),
  );
  return [code`${number} < ${least}`, code`${number} > ${most}`];
}
