// Decides whether a statement's uses of values that SQLite has as text give the right answer, and binds to that end.
import type { ValueType } from "../../../../dsl/columns/column-type.js";
import { codecOf } from "../../../values/codecs.js";
import { int64Of } from "../../../values/column-fit.js";
import type { Parameter } from "../../dialect.js";
import { FLOAT_DIGITS, survivesAsNumber } from "../types.js";
import type { Origin } from "./origins.js";
import { inexact, longLiteral, type Subject } from "./refusals.js";
import type { StoredColumn } from "./replica.js";
import type { Use } from "./uses.js";

const NUMBER = /^(-?)0*(\d+?)(?:\.(\d*?)0*)?$/;

const isDecimalText = ({ native }: StoredColumn) => /^decimal_text\b/i.test(native);

export const isTextColumn = (column: StoredColumn): boolean =>
  isDecimalText(column) || column.type.kind === "timestampOffset";

export function isTextParameter({ type, value }: Parameter): boolean {
  if (value === null) return false;
  if (type.kind === "bigint") return int64Of(String(value)) === undefined;
  return type.kind === "decimal" || type.kind === "timestampOffset";
}

/** The fraction digits that all of a column's values are written with, if its type says. */
export const scaleOf = ({ type, takes }: StoredColumn): number | undefined =>
  type.kind === "decimal" && !takes ? type.scale : undefined;

/** As a column of that scale writes it. With more digits than that it keeps them, and so equals none of its values. */
function spelled(text: string, scale: number): string | undefined {
  const [, sign, whole, fraction = ""] = NUMBER.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const digits = fraction.padEnd(scale, "0");
  return `${whole === "0" && fraction === "" ? "" : sign}${whole}${digits && "."}${digits}`;
}

export class Verdict {
  readonly parameters: Parameter[];
  /** The answer is right only if these columns write each number in one way. */
  readonly equated = new Set<StoredColumn>();
  /** These may no longer do so afterwards. */
  readonly loosened = new Set<StoredColumn>();
  readonly #given: readonly Parameter[];

  /** Throws if the answer could be wrong. */
  constructor(uses: readonly Use[], parameters: readonly Parameter[]) {
    this.#given = parameters;
    this.parameters = [...parameters];
    for (const use of uses) this.#judge(use);
  }

  #judge({ kind, origins: all, target, bound }: Use): void {
    const origins = all.filter((one) => one.kind !== "parameter" || (this.#given[one.index]?.value ?? null) !== null);
    const numbers: Subject[] = [];
    for (const origin of origins) {
      const subject = this.#subjectOf(origin);
      if (subject === undefined) continue;
      const isColumn = "table" in subject;
      if (kind === "copy" && isColumn) throw inexact(subject, kind);
      if (subject.type.kind === "timestampOffset") {
        if (kind === "order" || kind === "compute") throw inexact(subject, kind);
        if (isColumn && (kind === "equate" || kind === "group")) throw inexact(subject, "equate");
      } else if (kind === "compute" || kind === "call") throw inexact(subject, "compute");
      else if (origin.affinity !== "number") numbers.push(subject);
      else if (!this.#survivesAsNumber(subject)) throw inexact(subject, "convert");
    }
    if (kind === "store" && target !== undefined && isDecimalText(target)) this.#store(origins, target);
    if (kind === "store" || kind === "copy" || numbers.length === 0) return;
    const column = numbers.find((subject) => "table" in subject);
    if (column !== undefined && kind === "order") this.#testSign(origins, column, bound);
    else if (column !== undefined) this.#equate(origins, column);
    else if (kind !== "group") this.#compareParameters(origins, numbers, kind === "order" ? kind : "equate");
  }

  #subjectOf(origin: Origin): Subject | undefined {
    if (origin.kind === "column") return isTextColumn(origin.column) ? origin.column : undefined;
    if (origin.kind !== "parameter" || !isTextParameter(this.#given[origin.index])) return undefined;
    return { index: origin.index, type: this.#given[origin.index].type };
  }

  #textOf(index: number): string {
    const { type, value } = this.#given[index];
    return type.kind === "bytes" || value === null ? "" : codecOf(type).format(value);
  }

  #survivesAsNumber(subject: Subject): boolean {
    if ("table" in subject) {
      const { type } = subject;
      return type.kind === "decimal" && type.precision <= (type.scale === 0 ? 18 : FLOAT_DIGITS);
    }
    return survivesAsNumber(this.#textOf(subject.index));
  }

  /** Whether it is written as a column of that scale would write it. A parameter is made so. */
  #isAtScale(origin: Origin, scale: number | undefined): boolean {
    if (scale === undefined || origin.affinity === "number") return false;
    if (origin.kind === "column") return isDecimalText(origin.column) && scaleOf(origin.column) === scale;
    if (origin.kind === "literal")
      return (!origin.isNumber || origin.affinity === "text") && spelled(origin.text, scale) === origin.text;
    if (origin.kind !== "parameter") return false;
    const text = spelled(this.#textOf(origin.index), scale);
    return text !== undefined && this.#bind(origin.index, { kind: "string" }, text);
  }

  /** False if another use needs it otherwise. */
  #bind(index: number, type: ValueType, value: string | number | bigint): boolean {
    if (this.parameters[index] === this.#given[index]) this.parameters[index] = { type, value };
    return this.parameters[index].value === value;
  }

  #store(origins: readonly Origin[], target: StoredColumn): void {
    if (origins.some((one) => one.kind === "literal" && one.isNumber && !Number.isFinite(Number(one.text))))
      throw longLiteral(target);
    const loose = origins.filter((origin) => !this.#isAtScale(origin, scaleOf(target)));
    const isFromAnother = (origin: Origin) =>
      origin.kind === "column" && (origin.column.table !== target.table || origin.column.name !== target.name);
    if (loose.length > 0 || origins.some(isFromAnother)) this.loosened.add(target);
  }

  #equate(origins: readonly Origin[], column: StoredColumn): void {
    for (const origin of origins) {
      if (!this.#isAtScale(origin, scaleOf(column))) throw inexact(column, "equate");
      if (origin.kind === "column") this.equated.add(origin.column);
    }
  }

  /** The one order that text gets right: a minus sorts before "0", and that before zero at any scale. */
  #testSign(origins: readonly Origin[], column: StoredColumn, bound: Use["bound"]): void {
    const [scale, zero] = [scaleOf(column), origins.find(({ kind }) => kind !== "column")];
    if (bound === undefined || scale === undefined || origins.length !== 2 || zero?.kind !== "literal")
      throw inexact(column, "order");
    const isText = zero.affinity === "text" || (!zero.isNumber && zero.affinity === undefined);
    const isZero = zero.text === spelled("0", scale) || (zero.text === "0" && bound[0].kind === "literal");
    if (!isText || !isZero) throw inexact(column, "order");
    this.equated.add(column);
  }

  /** Where no affinity turns it into a number, text is greater than every number. */
  #compareParameters(origins: readonly Origin[], numbers: readonly Subject[], fault: "order" | "equate"): void {
    const others = origins.filter((origin) => origin.affinity === "text" || this.#subjectOf(origin) === undefined);
    const holds = others.map((origin) => origin.affinity ?? this.#holdingOf(origin));
    if (fault === "equate" && holds.length > 0 && holds.every((held) => held === "text")) return;
    for (const subject of numbers) {
      if ("table" in subject || holds.some((held) => held !== "number")) throw inexact(subject, fault);
      if (!this.#survivesAsNumber(subject)) throw inexact(subject, "convert");
      const text = this.#textOf(subject.index);
      const whole = int64Of(text);
      const type: ValueType = whole === undefined ? { kind: "float", bits: 64 } : { kind: "bigint" };
      if (!this.#bind(subject.index, type, whole ?? Number(text))) throw inexact(subject, fault);
    }
  }

  #holdingOf(origin: Origin): string {
    if (origin.kind === "literal") return origin.isNumber ? "number" : "text";
    if (origin.kind !== "column" && origin.kind !== "parameter") return origin.kind;
    if (origin.kind === "column" && origin.column.takes === "anything") return "unknown";
    const { kind } = origin.kind === "column" ? origin.column.type : this.#given[origin.index].type;
    return ["int", "bigint", "float", "decimal", "boolean"].includes(kind) ? "number" : "text";
  }
}
