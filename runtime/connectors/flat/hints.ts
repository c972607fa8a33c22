// Guesses at why a row does not read as declared. They only word the fix: nothing is ever read by a guess.
import { namesFound } from "../column-names.js";
import { COMMON_DELIMITERS, type FileLayout } from "./file-layout.js";

/** A better fix than a bad row's own problem can give, where the row as a whole shows one. */
export function rowHint(
  code: string,
  row: string,
  { dialect, fieldCount }: FileLayout,
  columns: readonly string[],
): string | undefined {
  if (code === "row_too_large" || code === "invalid_utf8") return undefined;
  if (dialect.kind === "fixed") {
    if (code === "long_row" && /\u00a0\s*$/.test(row.slice(-100)))
      return "The row ends with no-break spaces, which are not padding. Replace them with ordinary spaces.";
    return row.normalize().length < row.length
      ? "The row has accents that are saved apart from their letters, and each counts as a character. Convert the file to Unicode NFC."
      : undefined;
  }
  // Good enough for a hint: it takes no notice of delimiters inside quotes.
  const fields = row.replaceAll('"', "").split(dialect.delimiter);
  if (namesFound(fields, columns) === columns.length) {
    return "The row is a header. Remove it, or if it is the file's first row, leave out { header: false }.";
  }
  if (fields.some((field) => /^\s*(grand )?totals?\b/i.test(field))) {
    return "If this is a row of totals at the end, set { skipFooter: 1 }.";
  }
  if (code === "long_row" && fields.slice(fieldCount).every((field) => field === "")) {
    return "The row ends with a delimiter that the file's other rows do not have. Remove it.";
  }
  if (fieldCount === 1 || fields.length > 1) return undefined;
  const other = COMMON_DELIMITERS.find((other) => row.split(other).length === fieldCount);
  return other && `The row seems to use another delimiter. Set { delimiter: ${JSON.stringify(other)} }.`;
}
