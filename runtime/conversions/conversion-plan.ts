import { type ColumnType, describeValueType, type ValueType } from "../../dsl/columns/column-type.js";
import { type Notation, refuseSetting } from "./notation.js";
import type { Shortening } from "./truncation.js";

/** All that decides a conversion, as plain data. */
export interface ConversionPlan extends Notation {
  readonly from: ValueType;
  readonly to: ColumnType;
  readonly shortening?: Shortening;
  /** The offset from UTC of the side that has none. */
  readonly offsetMinutes?: number;
}

export function refusePair({ from, to }: ConversionPlan, hint: string): never {
  refuseSetting("type_mismatch", `A ${describeValueType(from)} cannot become a ${describeValueType(to)}.`, hint);
}

/** An option that would silently do nothing is a mistake. */
export function refuseIdleOption({ from, to }: ConversionPlan, option: string, use: string): never {
  const reason = `The option ${option} does nothing in this conversion from ${describeValueType(from)} to ${describeValueType(to)}.`;
  refuseSetting("invalid_option", reason, `It is for ${use}.`);
}
