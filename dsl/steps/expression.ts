import { misuse } from "../errors.js";
import { isLocale } from "../values/locale-tag.js";

/** How the casts of an SSIS expression behave. */
export interface ExpressionOptions {
  /** Casts cut text and fractions of a second that do not fit. Otherwise that is an error. */
  readonly onTruncate?: "cut";
  /** A tag such as `"de-DE"`. Casts read numbers and dates as SSIS does there, and write its decimal separator. */
  readonly locale?: string;
}

/** An SSIS expression, made by `expr`. The step that it is given to checks it against the flow's columns. */
export class Expression {
  readonly text: string;
  /** The values of a template's `${...}` parts, which the text names as `@[#1]`, `@[#2]` and so on. */
  readonly values: readonly unknown[];
  /** Whether its casts cut what is too long. */
  readonly cuts: boolean;
  /** That of the text which its casts read and write. */
  readonly locale: string | undefined;

  constructor(text: string, values: readonly unknown[], { onTruncate, locale }: ExpressionOptions = {}) {
    this.cuts = onTruncate === "cut";
    this.locale = locale;
    this.text = text;
    this.values = Object.freeze(values);
    Object.freeze(this);
  }
}

/**
 * An SSIS expression, for use in place of a callback. Its variables are the flow's `.using()` values.
 * As a template tag it keeps backslashes as they are written, and binds each `${value}` without splicing it in.
 * @example flow.derive("grade", t.string(1), expr('quantity >= 28 ? "C" : "A"'))
 * @example flow.filter(expr`price > ${minimum}`)
 */
export function expr(text: string, options?: ExpressionOptions): Expression;
export function expr(template: TemplateStringsArray, ...values: readonly unknown[]): Expression;
export function expr(text: string | TemplateStringsArray, ...values: readonly unknown[]): Expression {
  if (typeof text === "string") {
    const { onTruncate, locale, ...unknown } = (values[0] ?? {}) as ExpressionOptions;
    if (Object.keys(unknown).length > 0 || (onTruncate ?? "cut") !== "cut") {
      throw misuse(expr, 'The options of expr() are onTruncate: "cut" and locale.', "Give its variables to .using().");
    }
    if (locale !== undefined && !isLocale(locale))
      throw misuse(expr, `There is no locale ${JSON.stringify(locale)}.`, 'Give a BCP 47 tag such as "de-DE".');
    return new Expression(text, [], { onTruncate, locale });
  }
  if (typeof text !== "object" || !Array.isArray(text?.raw)) {
    throw misuse(expr, "expr() takes the text of an expression.");
  }
  return new Expression(
    text.raw.reduce((sofar, part, index) => `${sofar}@[#${index}]${part}`),
    values,
  );
}
