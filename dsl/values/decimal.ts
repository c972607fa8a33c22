import { addUnits, compareUnits, multiplyUnits, negateUnits } from "./decimal-arithmetic.js";
import { divideExactly, divideRounded } from "./decimal-division.js";
import { checkScale, partsOf } from "./decimal-operand.js";
import { type DecimalParts, formatUnits } from "./decimal-text.js";
import { isInstance } from "./is-instance.js";
import { POWERS_OF_TEN, rescaleUnits, type Units } from "./units.js";

/** A Decimal, its text, a bigint, a safe integer, or another number of at most 15 significant digits. */
export type DecimalLike = Decimal | string | number | bigint;

/**
 * An exact, immutable decimal number of any size. The column that receives it bounds and rounds it.
 *
 * @example
 * Decimal.from("19.99").times(3).plus("0.03").toString(); // "60.00"
 */
export class Decimal {
  /** The digits without the point: 1250 for 12.50. */
  declare readonly units: Units;
  /** The number of fraction digits: 2 for 12.50. */
  declare readonly scale: number;

  // Generated loops make a Decimal a row. V8 removes that allocation only if the constructor just assigns, and if
  // each arithmetic method makes its result in one place and hands no Decimal to a slow path.

  /** For generated code: checks nothing, and `units` must be normalised. Prefer {@link Decimal.from}. */
  constructor(units: Units, scale: number) {
    this.units = units;
    this.scale = scale;
  }

  /**
   * Converts exactly, or throws. Text keeps its written scale.
   *
   * @example
   * Decimal.from("1.50"); // 1.50
   * Decimal.from(0.1); // 0.1
   * Decimal.from(0.1 + 0.2); // RangeError: more than 15 significant digits
   */
  static from(value: DecimalLike): Decimal {
    const operand = toOperand(value);
    return create(typeof operand === "number" ? operand + 0 : operand.units, scaleOf(operand));
  }

  /** The exact sum, at the larger of the two scales. */
  plus(other: DecimalLike): Decimal {
    return sum(this.units, this.scale, toOperand(other), 1);
  }

  /** The exact difference, at the larger of the two scales. */
  minus(other: DecimalLike): Decimal {
    return sum(this.units, this.scale, toOperand(other), -1);
  }

  /** The exact product, at the sum of the two scales. */
  times(other: DecimalLike): Decimal {
    const operand = toOperand(other);
    return create(multiplyUnits(this.units, unitsOf(operand)), this.scale + scaleOf(operand));
  }

  /**
   * With a `scale`, the quotient rounded half away from zero. Without one it is exact if it terminates, and otherwise
   * cut at 40 fraction digits, so that rounding it later gives the right answer. Dividing by zero throws.
   *
   * @example
   * Decimal.from("2.00").dividedBy(3, 2); // 0.67
   * Decimal.from("1.00").dividedBy(8); // 0.125
   */
  dividedBy(divisor: DecimalLike, scale?: number): Decimal {
    const quotient = divide({ units: this.units, scale: this.scale }, Decimal.from(divisor), scale);
    return create(quotient.units, quotient.scale);
  }

  negated(): Decimal {
    return create(negateUnits(this.units), this.scale);
  }

  abs(): Decimal {
    return create(this.units < 0 ? negateUnits(this.units) : this.units, this.scale);
  }

  /**
   * Rounds half away from zero, or pads, to exactly `scale` fraction digits.
   *
   * @example
   * Decimal.from("-2.5").round(); // -3
   * Decimal.from("2.5").round(2); // 2.50
   */
  round(scale = 0): Decimal {
    const checked = checkScale(scale);
    return create(rescaleUnits(this.units, this.scale, checked), checked);
  }

  /** -1, 0 or 1 as this is less than, equal to or greater than `other`. */
  compare(other: DecimalLike): -1 | 0 | 1 {
    return Math.sign(order(this.units, this.scale, other)) as -1 | 0 | 1;
  }

  /** Compares by value, so 1.5 equals 1.50. */
  equals(other: DecimalLike): boolean {
    return order(this.units, this.scale, other) === 0;
  }

  lt(other: DecimalLike): boolean {
    return order(this.units, this.scale, other) < 0;
  }

  lte(other: DecimalLike): boolean {
    return order(this.units, this.scale, other) <= 0;
  }

  gt(other: DecimalLike): boolean {
    return order(this.units, this.scale, other) > 0;
  }

  gte(other: DecimalLike): boolean {
    return order(this.units, this.scale, other) >= 0;
  }

  isZero(): boolean {
    return this.units === 0;
  }

  /** The nearest double. Digits past the 15th may change. */
  toNumber(): number {
    const { units, scale } = this;
    return typeof units === "number" && scale < POWERS_OF_TEN.length
      ? units / POWERS_OF_TEN[scale]
      : Number(formatUnits(units, scale));
  }

  /** Every fraction digit of the scale and never an exponent, such as `0.30`. */
  toString(): string {
    return formatUnits(this.units, this.scale);
  }

  toJSON(): string {
    return this.toString();
  }

  /** Always throws, because `a < b` and `a + b` would compare and join text. */
  valueOf(): never {
    throw new TypeError(
      "A Decimal does not work with operators such as + and <. " +
        "Use .plus(), .times(), .lt() or .equals(), or convert it with .toNumber() or String().",
    );
  }

  get [Symbol.toStringTag](): "Decimal" {
    return "Decimal";
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `Decimal(${this})`;
  }
}

/** On Node 20, a method that names its own class makes V8 allocate `this`. Calling this function does not. */
function create(units: Units, scale: number): Decimal {
  return new Decimal(units, scale);
}

/** A safe integer stands for itself, so that it needs no object. */
type Operand = DecimalParts | number;

function toOperand(value: DecimalLike): Operand {
  return Number.isSafeInteger(value) || isInstance(value, Decimal) ? (value as Operand) : partsOf(value);
}

function unitsOf(operand: Operand): Units {
  return typeof operand === "number" ? operand : operand.units;
}

function scaleOf(operand: Operand): number {
  return typeof operand === "number" ? 0 : operand.scale;
}

function sum(units: Units, scale: number, operand: Operand, sign: 1 | -1): Decimal {
  const gap = scale - scaleOf(operand);
  return create(addUnits(units, unitsOf(operand), gap, sign), gap < 0 ? scale - gap : scale);
}

function order(units: Units, scale: number, other: DecimalLike): number {
  const operand = toOperand(other);
  return compareUnits(units, unitsOf(operand), scale - scaleOf(operand));
}

function divide(dividend: DecimalParts, divisor: DecimalParts, scale: number | undefined): DecimalParts {
  if (divisor.units === 0) {
    throw new RangeError(
      `Cannot divide ${formatUnits(dividend.units, dividend.scale)} by zero. Check the divisor with .isZero() first.`,
    );
  }
  return scale === undefined ? divideExactly(dividend, divisor) : divideRounded(dividend, divisor, checkScale(scale));
}
