// What a file must be like for more rows to follow its own.

import { isUtf8 } from "node:buffer";
import { RunError } from "../../../dsl/errors.js";
import type { Block } from "../../batch/block.js";
import type { Heap } from "../../memory/heap.js";
import { BYTE_ORDER_MARK } from "../file-start.js";
import type { InputFile } from "../input-files.js";
import { firstPiece } from "../open-bytes.js";
import { isBare, syntaxOf } from "./dialects.js";
import type { Encoder } from "./encoder.js";
import { FileHead } from "./file-head.js";
import { type FileLayout, type FlatSettings, MAX_FIELDS } from "./file-layout.js";
import { findLayout } from "./find-layout.js";
import { piecesOfFlatFile } from "./flat-pieces.js";
import { Framer } from "./framer.js";
import { columnsInDoubt } from "./quoted-nulls.js";

const PIECE_SIZE = 256 * 1024;
const SAME_LAYOUT = "Write the same columns in the same order and with the same options, or write another file.";

const mismatch = (file: string, reason: string, hint = SAME_LAYOUT) =>
  new RunError({ code: "append_mismatch", reason, file, hint });

/** Whether a file's first line ends with CRLF. */
export async function hasCrlf(old: InputFile, { encode }: Encoder): Promise<boolean> {
  const start = await firstPiece(old);
  const crlf = start.indexOf(encode("\r\n"));
  return crlf >= 0 && crlf < start.indexOf(encode("\n"));
}

/** Whether a file has more in it than a byte order mark. */
export async function hasText(old: InputFile, mark: Buffer): Promise<boolean> {
  const start = await firstPiece(old);
  return start.length > 0 && !start.equals(mark.length > 0 ? mark : BYTE_ORDER_MARK);
}

/** Fails unless new rows would be laid out as a file's old ones are. Returns whether it has a header or rows. */
export async function checkAppendable(
  heap: Heap,
  old: InputFile,
  settings: FlatSettings,
  mark: Buffer,
  quotesAll: boolean,
) {
  if (mark.length > 0 && !(await firstPiece(old)).subarray(0, mark.length).equals(mark)) {
    throw mismatch(old.name, "The file does not start with the byte order mark that its new rows need.");
  }
  const pieces = piecesOfFlatFile(old, { heap, chunkSize: PIECE_SIZE, signal: new AbortController().signal }, settings);
  try {
    const head = new FileHead(heap, pieces, settings.maxRowSize);
    const layout = await findLayout(head, old.name, { ...settings, allowEmpty: true }).catch((error) => {
      throw error.code === "missing_column"
        ? mismatch(old.name, `${error.reason} It may have another delimiter.`)
        : error;
    });
    if (layout === undefined) return false;
    await checkLayout(head, layout, settings.columns.length);
    checkNulls(layout, quotesAll && columnsInDoubt(settings).length > 0);
    await checkRows(heap, head, layout, settings.maxRowSize);
    return true;
  } finally {
    await pieces.return(undefined);
  }
}

async function checkLayout(head: FileHead, layout: FileLayout, columns: number): Promise<void> {
  const syntax = syntaxOf(layout.dialect);
  const row = await head.rowAt(0, (...text) => syntax.parse(...text, MAX_FIELDS));
  const isInOrder = layout.fieldCount === columns && layout.fieldOfColumn.every((field, column) => field === column);
  const fits = row === undefined || row.end === 0 || (row.fieldCount === columns && row.flaw === undefined);
  if (!isInOrder || !fits) {
    throw mismatch(layout.name, "The file has other columns than its new rows, or has them in another order.");
  }
}

/** Old rows and new must agree on whether `""` is null. */
function checkNulls({ name, quotesNulls = false }: FileLayout, newRowsQuoteNulls: boolean): void {
  if (quotesNulls === newRowsQuoteNulls) return;
  const reason = quotesNulls
    ? 'The file quotes every field and its new rows would not, which would change what "" means in it.'
    : "The new rows would quote every field and the file does not, so their nulls would be read as empty text.";
  const hint = quotesNulls
    ? 'Set { nulls: [""] } if that is null, or { nulls: [] } if it is empty text.'
    : "Leave quote out.";
  throw mismatch(name, reason, hint);
}

/** New rows must not follow text in another encoding, or become part of a last row that is cut short. */
async function checkRows(heap: Heap, head: FileHead, layout: FileLayout, maxRowSize: number): Promise<void> {
  const { name, dialect } = layout;
  const framer = new Framer(heap, layout, head.line, maxRowSize);
  let last: Buffer = Buffer.alloc(0);
  function take({ start, end, allocation }: Block): void {
    last = Buffer.from(heap.u8.subarray(start, end));
    heap.free(allocation);
    if (isUtf8(last) || (dialect.kind === "fixed" && dialect.unit === "bytes")) return;
    throw mismatch(name, "The file is not UTF-8, as its new rows would be.", "Set the encoding that it has.");
  }
  try {
    for await (const piece of head.rest()) for (const frame of framer.add(piece)) take(frame);
    for (const frame of framer.finish()) take(frame);
  } finally {
    framer.discard();
  }
  if (!endsWithWholeRow(last, layout)) {
    throw mismatch(name, "The file ends within a row, which its new rows would continue.", "Correct its last row.");
  }
}

function endsWithWholeRow(text: Buffer, { dialect, fieldCount }: FileLayout): boolean {
  const syntax = syntaxOf(dialect);
  for (let start = 0; start < text.length; ) {
    const row = syntax.parse(text, start, text.length, MAX_FIELDS);
    if (row.flaw?.problem.code === "unclosed_quote") return false;
    const isFull = row.flaw === undefined && row.fieldCount === fieldCount;
    const isLine = dialect.rowDelimiter === undefined;
    if (row.next >= text.length) return isLine ? isFull || isBare(text, start, row, dialect) : isFull && row.isWhole;
    start = row.next;
  }
  return true;
}
