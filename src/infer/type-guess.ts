import type { ColumnType, ValueType } from "../../dsl/columns/column-type.js";
import { MAX_PRECISION } from "../../dsl/columns/t.js";
import { NUMBER_DIGITS } from "../../runtime/values/codec.js";
import { codecOf } from "../../runtime/values/codecs.js";
import { survivesAsDouble } from "../../runtime/values/column-fit.js";
import { succeeds } from "../../runtime/values/problem.js";
import type { InferredColumn } from "./module-text.js";

/** Leading zeros, a plus and a bare exponent such as `12E3` are those of codes, which a number would lose. */
const NUMBER = /^-?(?=\.?\d)(0|[1-9]\d*)?(?:\.(\d+))?((?<=\.\d+)e[+-]?\d+|e[+-]\d+)?$/i;
const LOCAL_DATE = /^\d{1,2}[/.-]\d{1,2}[/.-]\d{2,4}\b/;
const LOCAL_NUMBER = /^-?\d[\d.]*,[\d,.]*\d$/;

function candidates(): { type: ValueType; fits: (text: string) => boolean }[] {
  const by = (type: ValueType, looksRight = (_text: string) => true) => {
    const { parse } = codecOf(type);
    return { type, fits: (text: string) => text.length <= 64 && looksRight(text) && succeeds(() => parse(text)) };
  };
  const isWhole = (text: string) => NUMBER.test(text) && !/[.e]/i.test(text);
  return [
    by({ kind: "boolean" }, (text) => /^(true|false)$/i.test(text)),
    by({ kind: "int" }, isWhole),
    by({ kind: "bigint" }, isWhole),
    {
      type: { kind: "decimal", precision: MAX_PRECISION, scale: 0 },
      fits: (text) => NUMBER.test(text) && !/e/i.test(text),
    },
    by({ kind: "float", bits: 64 }, (text) => NUMBER.test(text) && survivesAsDouble(text)),
    ...(["date", "time", "timestamp", "timestampOffset", "uuid"] as const).map((kind) => by({ kind })),
  ];
}

/** Finds the first type that holds every value of one column unchanged. */
export class TypeGuess {
  #candidates = candidates();
  #count = 0;
  #hasNulls = false;
  #wholeDigits = 0;
  #scale = 0;
  #localNotations = [LOCAL_DATE, LOCAL_NUMBER];

  add(given: string | null): void {
    const text = given?.trim() ?? "";
    if (text === "") {
      this.#hasNulls = true;
      return;
    }
    this.#count++;
    if (this.#localNotations.length > 0)
      this.#localNotations = this.#localNotations.filter((form) => form.test(text) || NUMBER.test(text));
    if (this.#candidates.length === 0) return;
    this.#candidates = this.#candidates.filter(({ fits }) => fits(text));
    const [, whole = "", fraction = ""] = NUMBER.exec(text) ?? [];
    this.#wholeDigits = Math.max(this.#wholeDigits, whole.length);
    this.#scale = Math.max(this.#scale, fraction.length);
  }

  /** For a column that the file marks as text. Its text may still spell a date, but not a number or a boolean. */
  noteText(): void {
    this.#candidates = this.#candidates.filter(({ type }) => /date|time|uuid/.test(type.kind));
  }

  column(name: string): InferredColumn {
    const nullable = this.#hasNulls || this.#count === 0;
    const digits = this.#wholeDigits + this.#scale;
    const type = this.#candidates.find(({ type }) => type.kind !== "decimal" || digits <= MAX_PRECISION)?.type;
    if (type === undefined || this.#count === 0)
      return { name, type: { kind: "string", nullable }, note: this.#note() };
    const size = type.kind === "decimal" && {
      precision: digits <= NUMBER_DIGITS ? NUMBER_DIGITS : MAX_PRECISION,
      scale: this.#scale,
    };
    return { name, type: { ...type, ...size, nullable } as ColumnType };
  }

  #note(): string | undefined {
    if (this.#count === 0) return "It is empty in every row.";
    if (this.#localNotations.length !== 1) return undefined;
    return `To read it as a ${this.#localNotations[0] === LOCAL_DATE ? "date, give its format" : "number, give its locale"}.`;
  }
}
