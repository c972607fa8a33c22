import { CompileError, RunError } from "../../dsl/errors.js";
import { showValue } from "../values/problem.js";

const PART = /(?:\[((?:[^\]]|\]\])+)\]|"((?:[^"]|"")+)"|([^.]+))(?:\.(?!$)|$)/gy;

/** The parts of a table's name. In text, dots part them, except within brackets or double quotes. */
export function partsOfName(given: unknown): string[] {
  if (Array.isArray(given) && given.length > 0 && given.every((part) => typeof part === "string" && part !== ""))
    return given;
  const parts = typeof given === "string" ? [...given.matchAll(PART)] : [];
  if (parts.length > 0 && parts.map(([text]) => text).join("") === given) {
    return parts.map(
      ([, inBrackets, inQuotes, bare]) => inBrackets?.replaceAll("]]", "]") ?? inQuotes?.replaceAll('""', '"') ?? bare,
    );
  }
  const hint = 'Write "orders" or "sales.orders", or list the parts: ["sales", "orders"].';
  throw new CompileError({ code: "invalid_argument", reason: `A table cannot be named ${showValue(given)}.`, hint });
}

/** One part of a name, quoted as T-SQL does. */
export const bracketed = (name: string): string => `[${name.replaceAll("]", "]]")}]`;

export const showTable = (name: readonly string[]): string => JSON.stringify(name.join("."));

export function missingTable(name: readonly string[], hint = ""): RunError {
  const reason = `There is no table ${showTable(name)}.`;
  return new RunError({ code: "missing_table", reason, hint: `Check its schema and its letter case.${hint}` });
}
