import type { Schema } from "../../../dsl/columns/column-type.js";
import { COMMON_DELIMITERS } from "../../../runtime/connectors/flat/file-layout.js";
import type { DelimitedDialect } from "../../../runtime/plan/flat-file.js";
import { invalidOption } from "../../../runtime/values/invalid-option.js";
import type { Given, Role } from "../connector-settings.js";
import { flagOf } from "../options.js";
import { byColumn } from "./field-rules.js";

const LONGEST = 16;

function tokenOf(option: string, given: unknown, least: number): string {
  const length = typeof given === "string" && given.isWellFormed() ? Buffer.byteLength(given) : -1;
  if (length >= least && length <= LONGEST) return given as string;
  throw invalidOption(option, given, `Give text of ${least} to ${LONGEST} bytes.`);
}

/**
 * Undefined for any line end. LF always means that. So does CRLF in reading, unless `isExact`: then a lone LF is text.
 * @param least 0 where rows need no delimiter.
 */
export function rowDelimiterOf({ rowDelimiter }: Given, role: Role, isExact: boolean, least = 1): string | undefined {
  const token = tokenOf("rowDelimiter", rowDelimiter ?? "\n", least);
  return token === "\n" || (token === "\r\n" && role === "source" && !isExact) ? undefined : token;
}

/**
 * The dialects that a file may be in. A destination has one.
 * @param fields Undefined if the file's header says.
 */
export function delimitedDialects(given: Given, role: Role, isPadded: boolean, fields?: Schema): DelimitedDialect[] {
  const qualifier = tokenOf("qualifier", given.qualifier ?? '"', 0);
  if ([...qualifier].length > 1 || /\s/.test(qualifier)) {
    throw invalidOption("qualifier", qualifier, 'Give one character other than a space, or "" for none.');
  }
  const rowDelimiter = rowDelimiterOf(given, role, qualifier === "");
  if (qualifier !== "" && rowDelimiter?.includes(qualifier)) {
    throw invalidOption("rowDelimiter", rowDelimiter, "It cannot hold the qualifier.");
  }
  // Empty fields put delimiters side by side, and those must not spell a row's end.
  const clashes = (delimiter: string) =>
    (qualifier !== "" && delimiter.includes(qualifier)) ||
    (rowDelimiter === undefined ? /[\r\n]/.test(delimiter) : delimiter.repeat(LONGEST + 1).includes(rowDelimiter));
  const stated = statedDelimiters(given.delimiter, fields?.length);
  const offered =
    stated.length > 0
      ? stated.slice(0, 1)
      : COMMON_DELIMITERS.slice(0, role === "source" && given.delimiter === undefined ? undefined : 1);
  const delimiters = offered.filter((delimiter) => !clashes(delimiter));
  if (delimiters.length === 0 || stated.some(clashes)) {
    throw invalidOption(
      "delimiter",
      stated.find(clashes) ?? offered[0],
      "It cannot hold the qualifier, or what ends a row.",
    );
  }
  const gaps = new Set(stated).size > 1 ? stated : undefined;
  const isRagged = flagOf("ragged", given.ragged ?? false) && role === "source";
  return delimiters.map((delimiter) => ({
    kind: "delimited",
    delimiter,
    gaps,
    rowDelimiter,
    qualifier,
    unquoted: role === "source" ? unquotedPlaces(given.unquoted, fields) : undefined,
    isPadded,
    isRagged,
  }));
}

function unquotedPlaces(given: unknown, fields: Schema | undefined): number[] | undefined {
  if (given === undefined) return undefined;
  if (!Array.isArray(given) || fields === undefined)
    throw invalidOption("unquoted", given, "Give a list of columns, and set header: false.");
  const named = byColumn("unquoted", Object.fromEntries(given.map((name) => [name, true])), fields);
  return fields.flatMap(({ name }, place) => (named.has(name) ? place : []));
}

function statedDelimiters(given: unknown, fieldCount: number | undefined): string[] {
  if (!Array.isArray(given)) return given === undefined ? [] : [tokenOf("delimiter", given, 1)];
  if (fieldCount === undefined || given.length === fieldCount - 1)
    return given.map((each) => tokenOf("delimiter", each, 1));
  throw invalidOption("delimiter", given, `Give one for each gap between the columns, which makes ${fieldCount - 1}.`);
}
