// Rewrites a saved expression with the names that its columns and variables have in the generated code.
import { checkExpression } from "../../../compiler/expressions/check-expression.js";
import { ExpressionError } from "../../../compiler/expressions/expression-error.js";
import { asColumn } from "../../../compiler/expressions/result.js";
import { Expression, type ExpressionOptions } from "../../../dsl/steps/expression.js";
import { param } from "../../../dsl/workflow/parameters.js";
import { DEFAULT_LOCALE } from "../../../runtime/conversions/locale.js";
import { valueTypeOf } from "../../../runtime/expressions/data-types.js";
import { unmapped } from "../findings.js";
import { type Code, call, type Value } from "../write/code.js";
import { leadsToSecret, splitAtSecrets } from "./secrets.js";
import { castOf, declaredOf, type Field, kindOf, type Readable, type SsisType, TEXT } from "./types.js";

export interface Formula {
  readonly code: Code;
  /** The variables that it reads, if any. */
  readonly using: ReadonlyMap<string, Code> | undefined;
  /** Both, as `computed` and `set` take them. */
  readonly args: readonly Value[];
}

export interface Columns {
  byLineage(id: string): Field;
  byName(name: string): Field | undefined;
}

/** Where an expression stands. */
export interface FormulaScope {
  locale(): string;
  read(reference: string, isSecret: boolean): Readable;
  /** The parameter that takes the place of a secret. */
  secret(value: string): Code;
}

interface Wanted {
  readonly result: SsisType;
  readonly columns?: Columns;
  /** Casts cut what is too long. */
  readonly cuts?: boolean;
  /** A component's own, in place of its task's. */
  readonly locale?: string;
  /** It makes a password, so neither its text nor what it reads may be written down. */
  readonly isSecret?: boolean;
}

const TOKEN =
  /"(?:[^"\\]|\\.)*"|#\{.*?(?:\]|:invalid)\}|#\d+|@\[[^\]]*\]|@[\p{L}_][\p{L}\p{N}_]*|\[[^\]]*\](?:\.\[[^\]]*\])?|\d[\w.]*|[\p{L}_][\p{L}\p{N}_]*|\s+/gsu;
const CAST = /(?<!NULL\s?)\(\s*DT_/i;
const CAST_BEFORE = /\(\s*DT_[^()]*\)[\s(]*$/i;
/** rowfuse has one type for each of several of SSIS's, which differ only in what casts make of them. */
const HAS_OWN_CASTS = [
  "DATE",
  "DBTIMESTAMP",
  "DBTIMESTAMP2",
  "DBTIME",
  "DBTIME2",
  "FILETIME",
  "CY",
  "TEXT",
  "NTEXT",
  "IMAGE",
];

export const columnText = (name: string): string =>
  /^[a-z_]\w*$/i.test(name) && !/^(true|false|null|dt_\w+)$/i.test(name) ? name : `[${name.replaceAll("]", "]]")}]`;

export function formulaOf(
  saved: string,
  scope: FormulaScope,
  { result, columns, cuts = false, isSecret = false, locale = scope.locale() }: Wanted,
): Formula {
  const variables = new Map<string, Readable>();
  const fields = new Map<string, SsisType>();
  function variableText(variable: Readable): string {
    variables.set(variable.code.text, variable);
    return `@${variable.code.text}`;
  }

  /** In `"Password=" + @value`, the value is one. */
  let lastString = { text: "", end: 0 };
  const isSecretAt = (at: number) =>
    isSecret || (/^\s*\+[\s(]*$/.test(saved.slice(lastString.end, at)) && leadsToSecret(lastString.text));

  function rewritten(token: string, at: number): string {
    const isCalled = /^\s*\(/.test(saved.slice(at + token.length, at + token.length + 40));
    const name = token.replace(/^\[(?:.*\]\.\[)?(.*)\]$/s, "$1");
    if (/^\s/.test(token)) return " ";
    if (token[0] === '"') return stringText(token, at);
    if (isCalled && /^\w+$/.test(name)) return name;
    const typed = (type: SsisType, text: string) =>
      HAS_OWN_CASTS.includes(type.name) && CAST_BEFORE.test(saved.slice(Math.max(0, at - 60), at))
        ? `(${castOf(type)})${text}`
        : text;
    if (token[0] === "@") {
      const variable = scope.read(token.replace(/^@\[?|\]$/g, ""), isSecretAt(at));
      return typed(variable.type, variableText(variable));
    }
    const column =
      token[0] === "#"
        ? columns?.byLineage(token)
        : /^(\d|DT_|(true|false)$)/i.test(token)
          ? undefined
          : columns?.byName(name);
    if (column === undefined) return token;
    fields.set(column.name, column.type);
    return typed(column.type, columnText(column.name));
  }

  function stringText(token: string, at: number): string {
    const value = stringValueOf(token);
    const pieces = isSecretAt(at) && value !== "" ? ["", value, ""] : splitAtSecrets(value);
    lastString = { text: value, end: at + token.length };
    if (pieces.length === 1) return token.replace(/[\r\n\t]/g, (space) => JSON.stringify(space).slice(1, -1));
    const texts = pieces.flatMap((piece, place) => {
      if (place % 2 === 0) return piece === "" ? [] : [stringTokenOf(piece)];
      return [variableText({ type: TEXT, code: scope.secret(piece) })];
    });
    return texts.length > 1 ? `(${texts.join(" + ")})` : texts[0];
  }

  const options = {
    onTruncate: cuts ? "cut" : undefined,
    locale: locale === DEFAULT_LOCALE ? undefined : locale,
  } as const;
  const text = fitted(saved.replace(TOKEN, rewritten).trim(), result, fields, variables, options);
  const using = variables.size > 0 ? new Map(Array.from(variables, ([name, { code }]) => [name, code])) : undefined;
  const code = call("expr", text, CAST.test(text) ? options : { ...options, locale: undefined });
  return { code, using, args: using ? [using, code] : [code] };
}

const ESCAPES: Record<string, string> = { 0: "\0", a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

const stringValueOf = (token: string): string =>
  token
    .slice(1, -1)
    .replace(/\\(?:x([0-9a-fA-F]{4})|(.))/gs, (_, code, letter) =>
      code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[letter] ?? letter),
    );

const stringTokenOf = (value: string): string =>
  JSON.stringify(value).replace(/\\(?:u|(.))/g, (whole, letter) => (letter ? whole : "\\x"));

/** Checks the expression, and adds the cast that SSIS makes by itself where its result has another type. */
function fitted(
  text: string,
  result: SsisType,
  fields: ReadonlyMap<string, SsisType>,
  read: ReadonlyMap<string, Readable>,
  options: ExpressionOptions,
): string {
  const columns = Array.from(fields, ([name, type]) => ({ name, type: declaredOf(type).nullable().type }));
  const variables = Object.fromEntries(Array.from(read, ([name, { type }]) => [name, param(name, declaredOf(type))]));
  const termOf = (written: string) => checkExpression(new Expression(written, [], options), { columns, variables });
  try {
    const [given, wanted] = [valueTypeOf(termOf(text).type).kind, kindOf(result)];
    const isWhole = (kind: string) => kind === "int" || kind === "bigint";
    const fits =
      given === wanted || (isWhole(given) && (isWhole(wanted) || wanted === "decimal" || wanted === "float"));
    const cast = fits ? text : `(${castOf(result)})${/^(@?\w+|\[[^\]]*\])$/.test(text) ? text : `(${text})`}`;
    asColumn(termOf(cast), declaredOf(result).nullable().type);
    return cast;
  } catch (error) {
    if (error instanceof ExpressionError)
      unmapped(`The expression ${text.slice(0, 200)} does not compile: ${error.reason}`);
    throw error;
  }
}
