import type * as SheetJs from "@e965/xlsx";
import { RunError } from "../../../dsl/errors.js";
import { loadPeer } from "../../execution/load-peer.js";
import type { Area } from "./addresses.js";
import { meaningOfCode } from "./number-formats.js";
import { type Cell, type Meaning, numberCell, type Workbook } from "./workbook.js";
import { invalidWorkbook } from "./workbook-errors.js";

const ERRORS: Partial<Record<number, string>> = {
  0: "#NULL!",
  7: "#DIV/0!",
  15: "#VALUE!",
  23: "#REF!",
  29: "#NAME?",
  36: "#NUM!",
  42: "#N/A",
};
const OPTIONS = { dense: true, cellNF: true, cellText: false, cellFormula: false, cellHTML: false };
/** Older workbooks keep text in a code page, which the library would take for Latin-1. */
const EXCEL_97 = 0x0600;
const VERSION_OFFSET = 4;
const ROWS_AT_A_TIME = 1000;

function parse({ CFB, read }: typeof SheetJs, file: string, bytes: Buffer): SheetJs.WorkBook {
  const locked = () => invalidWorkbook(file, "The workbook has a password.", "Save it without one.");
  const broken = () =>
    invalidWorkbook(file, "The workbook is damaged or cut short.", "Copy it again, or repair it in Excel.");
  try {
    const container = CFB.read(bytes, { type: "buffer" });
    // An .xlsx with a password is wrapped in the same container.
    if (CFB.find(container, "/EncryptedPackage")) throw locked();
    const entry = CFB.find(container, "/Workbook");
    const stream = Buffer.from(entry?.content ?? []);
    if (stream.length < (entry?.size ?? 0)) throw broken();
    if (stream.length > 0 && stream.readUInt16LE(VERSION_OFFSET) === EXCEL_97) return read(stream, { ...OPTIONS });
    throw invalidWorkbook(file, "The file is not a workbook of Excel 97 or later.");
  } catch (error) {
    if (error instanceof RunError) throw error;
    // The library's other messages are about its own workings.
    throw /password-protected/.test(String(error)) ? locked() : broken();
  }
}

/** Reads the binary format of Excel 97 to 2003, whole. */
export async function readXls(file: string, bytes: Buffer): Promise<Workbook> {
  const book = parse(await loadPeer("@e965/xlsx", "An .xls file"), file, bytes);
  return {
    file,
    is1904: Boolean(book.Workbook?.WBProps?.date1904),
    sheets: book.SheetNames.map((name, index) => ({
      name,
      isVisible: !book.Workbook?.Sheets?.[index]?.Hidden,
      hasCells: book.Sheets[name]?.["!type"] !== "chart",
      tables: [],
      rows: (merges) => rowsOf(book.Sheets[name] ?? {}, merges),
    })),
    names: (book.Workbook?.Names ?? []).map(({ Name, Ref, Sheet }) => ({ name: Name, formula: Ref, scope: Sheet })),
    close() {},
  };
}

async function* rowsOf(sheet: SheetJs.WorkSheet, merges: Area[] = []) {
  for (const { s, e } of sheet["!merges"] ?? []) merges.push({ top: s.r + 1, left: s.c, bottom: e.r + 1, right: e.c });
  const data: SheetJs.CellObject[][] = sheet["!data"] ?? [];
  const meanings = new Map<string, Meaning | undefined>();
  const meaningOf = (code: string) =>
    (meanings.has(code) ? meanings : meanings.set(code, meaningOfCode(code))).get(code);
  const cellsOf = (row: SheetJs.CellObject[]) => row.map((cell) => cellOf(cell, meaningOf));
  for (let first = 0; first < data.length; first += ROWS_AT_A_TIME) {
    const rows = data.slice(first, first + ROWS_AT_A_TIME);
    yield rows.flatMap((row, index) => (row ? [{ number: first + index + 1, cells: cellsOf(row) }] : []));
  }
}

function cellOf({ t: type, v: value, z: format }: SheetJs.CellObject, meaningOf: typeof meaningOfCode): Cell {
  if (type === "e") return { kind: "error", text: ERRORS[value as number] ?? "#ERROR" };
  if (typeof value === "number") return numberCell(value, meaningOf(String(format ?? "")));
  return value as string | boolean | undefined;
}
