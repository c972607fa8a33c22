import type { FixedDialect } from "../../plan/flat-file.js";
import { Problem } from "../../values/problem.js";
import { looseName } from "../column-names.js";
import { fileError } from "../read-errors.js";
import { encoderOf } from "./encoder.js";
import { cutToWidth, measureOf } from "./field-widths.js";
import type { FileHead } from "./file-head.js";
import { type FlatSettings, namesInFile } from "./file-layout.js";
import { FixedSyntax } from "./fixed-syntax.js";
import { keepsOwnBytes } from "./flat-pieces.js";
import type { ParsedRow } from "./row-syntax.js";

/** Drops the header from the head. A name that is wider than its field must be there as far as it fits. */
export async function checkFixedHeader(head: FileHead, file: string, dialect: FixedDialect, settings: FlatSettings) {
  const columns = namesInFile(settings);
  const syntax = new FixedSyntax(dialect);
  const widthOf = measureOf(dialect, await encoderOf(settings.encoding));
  const encodings = keepsOwnBytes(settings) ? await import("../encodings.js") : undefined;
  const row = (await head.rowAt(0, (...text) => syntax.parse(...text, columns.length))) as ParsedRow;
  try {
    for (const [index, column] of columns.entries()) {
      const field = row.fields[index];
      const found =
        encodings?.decodeField(head.text.subarray(field.start, field.end), settings.encoding) ??
        syntax.textOf(head.text, field);
      if (looseName(found) === looseName(cutToWidth(column, dialect.fields[index].width, widthOf))) continue;
      const reason = `The header has ${JSON.stringify(found)} where the column ${JSON.stringify(column)} should be.`;
      const hint = "Check the widths. To pass over a header that has other names, set { skipRows: 1 } instead.";
      throw new Problem("missing_column", reason, { column, hint });
    }
  } catch (thrown) {
    throw thrown instanceof Problem ? fileError(thrown, file, head.line) : thrown;
  }
  head.drop(row, 0);
}
