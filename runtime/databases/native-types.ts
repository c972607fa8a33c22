// What the dialects share in reading and writing types' names.
import type { ValueType } from "../../dsl/columns/column-type.js";
import { MAX_PRECISION } from "../../dsl/columns/t.js";
import type { DatabaseColumn, Limits } from "../plan/database-column.js";
import { rangeOf } from "../values/number-codecs.js";

/** What a native type holds. */
export type Holding = { readonly type: ValueType } & Pick<DatabaseColumn, "takes" | "limits" | "isUnsearchable">;

/** Holdings by a type's name, given the numbers in its brackets. */
type Holdings = Readonly<Record<string, (first?: number, second?: number) => Holding>>;

export const plain = (type: ValueType, limits?: Limits) => (): Holding => ({ type, limits });

/** Makes a dialect's `columnOf`. `otherwise` is given the type's name in lower case, without its numbers. */
export function columnReader(
  holdings: Holdings,
  otherwise: (name: string, ...numbers: (number | undefined)[]) => Holding,
) {
  return (name: string, native: string, nullable: boolean): DatabaseColumn => {
    const bare = native.toLowerCase().replace(/\s*\(.*?\)/, "");
    const numbers =
      /\(\s*(-?\d+)\s*(?:,\s*(-?\d+)\s*)?\)/
        .exec(native)
        ?.slice(1)
        .map((text) => (text ? Number(text) : undefined)) ?? [];
    const { type, ...rest } = Object.hasOwn(holdings, bare) ? holdings[bare](...numbers) : otherwise(bare, ...numbers);
    return { name, native, type: { ...type, nullable }, ...rest };
  };
}

/** Without a precision it holds any number, and the type is only a suggestion. */
export function decimalHolding(precision: number | undefined, scale = 0): Holding {
  if (precision === undefined)
    return { type: { kind: "decimal", precision: MAX_PRECISION, scale: 10 }, takes: "any number" };
  const digits = Math.min(MAX_PRECISION, Math.max(precision, scale, precision - scale));
  const type = { kind: "decimal", precision: digits, scale: Math.min(digits, Math.max(0, scale)) } as const;
  return { type, limits: scale < 0 ? { step: 10 ** -scale } : undefined };
}

/** The limit of a time that has this many fraction digits. */
export const fractionLimit = (digits: number): Limits => (digits < 7 ? { step: 10 ** (7 - digits) } : {});

/** The narrowest of standard SQL's exact types that holds an integer type. */
export function integerNative(type: Extract<ValueType, { kind: "int" | "bigint" }>): string {
  const [least, most] = rangeOf(type);
  const holds = (bits: bigint) => least >= -(2n ** (bits - 1n)) && most < 2n ** (bits - 1n);
  return holds(16n) ? "smallint" : holds(32n) ? "integer" : holds(64n) ? "bigint" : "decimal(20,0)";
}
