import { DeclaredType } from "../../dsl/columns/declared-type.js";
import { Sql } from "../../dsl/endpoints/sql.js";
import { Decimal } from "../../dsl/values/decimal.js";
import { OffsetDateTime } from "../../dsl/values/offset-date-time.js";
import { PlainDate } from "../../dsl/values/plain-date.js";
import { PlainDateTime } from "../../dsl/values/plain-date-time.js";
import { PlainTime } from "../../dsl/values/plain-time.js";
import { Ref, type RefSource } from "../../dsl/workflow/ref.js";

/** Their instances are nothing but their fields. */
const DATA_CLASSES = [Object, Array, DeclaredType, Sql, Decimal, PlainDate, PlainTime, PlainDateTime, OffsetDateTime];

/**
 * Whether two settings will be the same in every run. Deep equality cannot say: two recordsets, two variables or two
 * loops' items can look the same now, and hold different things then.
 */
export function isAlike(one: unknown, other: unknown): boolean {
  if (Object.is(one, other)) return true;
  if (one instanceof Ref && other instanceof Ref) return isSameRef(one.source, other.source);
  if (one instanceof Uint8Array && other instanceof Uint8Array) return Buffer.compare(one, other) === 0;
  if (!isData(one) || !isData(other) || Object.getPrototypeOf(one) !== Object.getPrototypeOf(other)) return false;
  const keys = Object.keys(one);
  return (
    keys.length === Object.keys(other).length &&
    keys.every((key) => Object.hasOwn(other, key) && isAlike(one[key], other[key]))
  );
}

const isData = (value: unknown): value is Record<string, unknown> =>
  DATA_CLASSES.some(({ prototype }) => Object.getPrototypeOf(value ?? 0) === prototype);

function isSameRef(one: RefSource, other: RefSource): boolean {
  if (one.kind === "variable") return one === other;
  if ("owner" in one && "owner" in other && one.owner !== other.owner) return false;
  return isAlike(one, other);
}
