import { type InputFile, isGzip } from "../input-files.js";
import { firstBytes, openBytes } from "../open-bytes.js";
import { emptyFile } from "../read-errors.js";
import { Archive } from "./archive.js";
import { MOST_HELD_BYTES } from "./limits.js";
import type { Workbook } from "./workbook.js";
import { invalidWorkbook, megabytes, tooLarge } from "./workbook-errors.js";
import { readXlsx } from "./xlsx-workbook.js";

const ZIP = "504b0304";
const COMPOUND_FILE = "d0cf11e0";
const SIGNATURE_BYTES = 4;

/** Opens a workbook by what it holds, as many an .xls is really an .xlsx. */
export async function openWorkbook(file: InputFile, signal: AbortSignal): Promise<Workbook> {
  // A zip file's directory is at its end, so what cannot be read out of order is held whole.
  const whole = file.size === undefined || isGzip(file.name) ? await readWhole(file, signal) : undefined;
  const start = whole ?? (await firstBytes(file, SIGNATURE_BYTES));
  const signature = start.toString("hex", 0, SIGNATURE_BYTES);
  if (signature === "") throw emptyFile(file.name);
  if (signature === COMPOUND_FILE) {
    return (await import("./xls-workbook.js")).readXls(file.name, whole ?? (await readWhole(file, signal)));
  }
  if (signature !== ZIP) {
    const hint = /(^|[\\/])~\$[^\\/]*$/.test(file.name)
      ? "Excel keeps this file beside a workbook that is open. Close it, or narrow the pattern."
      : "If it is CSV, HTML or XML under another name, read it as that, or save it from Excel as .xlsx.";
    throw invalidWorkbook(file.name, "The file is not an .xlsx or .xls workbook.", hint);
  }
  const archive = await Archive.open(file.name, whole ?? file.path);
  return readXlsx(archive).catch((error) => {
    archive.close();
    throw error;
  });
}

async function readWhole(file: InputFile, signal: AbortSignal): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of openBytes(file, signal)) {
    size += piece.length;
    if (Math.max(size, file.size ?? 0) > MOST_HELD_BYTES) {
      throw tooLarge(file.name, "A workbook that is read whole", megabytes(MOST_HELD_BYTES));
    }
    pieces.push(piece);
  }
  return Buffer.concat(pieces);
}
