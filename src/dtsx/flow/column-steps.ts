import { DEFAULT_LOCALE } from "../../../runtime/conversions/locale.js";
import { columnText, type Formula, formulaOf } from "../values/formula.js";
import { castOf, columnCode, type Field, formatOf, isText, kindOf, type SsisType, unbounded } from "../values/types.js";
import { js, type Value } from "../write/code.js";
import { type Disposition, ON_ERROR, type Part } from "./part.js";
import { ERROR_COLUMNS, type ErrorKind, giveRejects, withRejects } from "./rejects.js";
import type { Stream } from "./stream.js";

export const ON_TRUNCATION = { fail: "fail", redirect: "redirect", ignore: "cut" } as const;
const CAST_TO_TEXT = /\(\s*DT_W?STR\b/i;

/** The format in which SSIS reads a type from text. Fast parse concerns only integers, dates and times. */
export function readingFormatOf(type: SsisType, isFast: boolean): string | undefined {
  const kind = kindOf(type);
  if (kind === "int" || kind === "bigint") return isFast ? undefined : "DT_I8";
  return isFast && /date|time/.test(kind) ? `${formatOf(type)} fast` : formatOf(type);
}

/** The steps that one component becomes, each of which may have rejects. */
export class ColumnSteps {
  stream: Stream;
  /** That of the text that it reads and writes. */
  locale: string;
  readonly rejects: Stream[] = [];
  readonly #part: Part;
  readonly #entered: Stream;

  /** @param title The comment above its steps, if not empty. */
  constructor(part: Part, entered = part.input, title = part.name) {
    this.#part = part;
    this.#entered = entered;
    this.locale = part.locale;
    this.stream = title ? entered.titled(title) : entered;
  }

  add(name: string, dispositions: readonly Disposition[], method: string, ...args: readonly Value[]): void {
    const before = this.stream;
    this.stream = before.adding(name, method, ...args);
    if (!dispositions.includes("redirect")) return;
    const [rows, rejects] = withRejects(this.#part, this.stream, before);
    this.stream = rows;
    this.rejects.push(rejects.knowing(this.#entered.columns, true));
  }

  /** To rowfuse, a cast that truncates is an error like any other, so the rejects are told apart afterwards. */
  #deriveRedirecting(name: string, type: SsisType, code: Value, redirected: "errors" | "truncations"): void {
    this.add(name, ["redirect"], "derive", name, columnCode(type), code, { onError: "redirect" });
    const fails = redirected === "errors" ? js`===` : js`!==`;
    const check = js`(row) => {\nif (row.error_code ${fails} "too_long") throw new Error(row.error_message);\nreturn true;\n}`;
    this.rejects.push((this.rejects.pop() as Stream).step("filter", check));
  }

  derive(
    name: string,
    type: SsisType,
    { code }: Pick<Formula, "code">,
    [error, truncation]: readonly Disposition[],
  ): void {
    if (truncation !== "ignore" && truncation !== error && CAST_TO_TEXT.test(code.text)) {
      if (error !== "ignore") {
        this.#deriveRedirecting(name, type, code, error === "redirect" ? "errors" : "truncations");
        return;
      }
      this.#part.note(`A cast that truncates makes ${name} null, as its ignored errors do.`);
    }
    const isApart = isText(type) && Boolean(type.length) && truncation !== "ignore" && truncation !== error;
    this.add(
      name,
      [error],
      "derive",
      name,
      columnCode(isApart ? unbounded(type) : type, truncation === "ignore"),
      code,
      { onError: ON_ERROR[error] },
    );
    if (isApart) this.add(name, [truncation], "convert", name, columnCode(type), { onError: ON_ERROR[truncation] });
  }

  /** As SSIS's Data Conversion does it. */
  convert(from: Field, name: string, type: SsisType, dispositions: readonly Disposition[], isFast = false): void {
    const [[error, truncation], { locale }] = [dispositions, this];
    if (!isText(from.type) && !isText(type)) {
      const cast = `(${castOf(type)})${from.type.name === "DATE" ? "(DT_DATE)" : ""}${columnText(from.name)}`;
      const columns = { byLineage: () => from, byName: () => from };
      this.derive(name, type, formulaOf(cast, this.#part.scope, { result: type, columns, cuts: true }), [error, error]);
      return;
    }
    const format = isText(type) ? formatOf(from.type) : readingFormatOf(type, isFast);
    const canBeCut = isText(type) && Boolean(type.length);
    const canFail = !isText(type) || !isText(from.type);
    const [onError, onTruncation] = canFail
      ? [error, canBeCut && truncation !== error ? truncation : undefined]
      : [undefined, canBeCut && truncation !== "fail" ? truncation : undefined];
    this.add(name, [onError ?? "fail", onTruncation ?? "fail"], "convert", from.name, columnCode(type), {
      as: name === from.name ? undefined : name,
      format,
      locale: format && !format.endsWith("fast") && locale !== DEFAULT_LOCALE ? locale : undefined,
      onError: onError && ON_ERROR[onError],
      onTruncation: onTruncation ? ON_TRUNCATION[onTruncation] : canBeCut && onError === "ignore" ? "cut" : undefined,
    });
  }

  finish(kind: ErrorKind, output = this.#part.output, errors = this.#part.errorOutput): void {
    this.#part.give(output, this.stream);
    giveRejects(this.#part, this.rejects, kind, [...this.#entered.names, ...ERROR_COLUMNS], errors);
  }
}
