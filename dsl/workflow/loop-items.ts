// What a for-each loop can go through.
import type { ColumnType, Schema } from "../columns/column-type.js";
import type { Columns } from "../columns/columns.js";
import { DeclaredType } from "../columns/declared-type.js";
import { Endpoint } from "../endpoints/endpoint.js";
import { misuse } from "../errors.js";
import type { ItemSource } from "./actions.js";
import { type Builder, checkOptions, checkText, schemaOf } from "./arguments.js";
import { BOOLEAN, type Ref, type Refs, type Setting, TEXT, WHOLE_NUMBER } from "./ref.js";
import { windowsPath } from "./windows-path.js";

/** A file that a loop has found. */
export interface FileItem {
  /** As the pattern has it, such as `in/a.csv`. */
  path: string;
  /** `in`, `a.csv`, `a` and `.csv`. */
  folder: string;
  name: string;
  stem: string;
  extension: string;
}

const FILE_COLUMNS = ["path", "folder", "name", "stem", "extension"].map((name) => ({ name, type: TEXT }));

export const areFiles = ({ kind }: ItemSource): boolean => kind === "files" || kind === "windowsFiles";

/** The items of a loop. `Item` is what its body is given. */
export class Items<Item = unknown> {
  /** Exists for the type checker only. */
  declare readonly "~item": Item;
  readonly source: ItemSource;
  readonly label: string;
  /** Whether an item is one value, and not a row of them. */
  readonly isBare: boolean;

  constructor(source: ItemSource, label: string, isBare = false) {
    this.source = Object.freeze(source);
    this.label = label;
    this.isBare = isBare;
  }
}

/**
 * The files that match a pattern when the loop starts, in the order of their paths.
 * @example forEach(files("in/*.csv"), (file) => moveFile(file.path, path`archive/${file.name}`))
 */
export function files(pattern: Setting<string>): Items<Refs<FileItem>> {
  checkText(files, pattern, "a pattern");
  return new Items({ kind: "files", pattern, columns: FILE_COLUMNS }, "each file");
}

/**
 * The files of a folder that fit a Windows mask, as SSIS's Foreach File enumerator gives them. Their paths are spelled
 * from the folder as it is given, so a task takes them through `windowsPath`.
 * @example forEach(windowsFiles("C:\\Data", "*.csv"), (file) => deleteFile(windowsPath(file.path)))
 */
export function windowsFiles(
  folder: Setting<string>,
  mask: Setting<string> = "",
  options: { readonly subfolders?: Setting<boolean> } = {},
): Items<Refs<FileItem>> {
  checkText(windowsFiles, folder, "a folder");
  if (mask !== "") checkText(windowsFiles, mask, "a mask");
  checkOptions(windowsFiles, options, ["subfolders"]);
  const { subfolders = false } = options;
  return new Items(
    { kind: "windowsFiles", folder: windowsPath(folder), mask, subfolders, columns: FILE_COLUMNS },
    "each file",
  );
}

/**
 * The whole numbers from one to another, both included.
 * @example forEach(range(2020, lastYear), (year) => db.execute(sql`call close_year(${year})`))
 */
export function range(from: Setting<number>, to: Setting<number>, step: Setting<number> = 1): Items<Ref<number>> {
  return new Items(
    { kind: "range", from, to, step, columns: [{ name: "number", type: WHOLE_NUMBER }] },
    "each number",
    true,
  );
}

export function itemsOf(builder: Builder, given: unknown): Items {
  if (given instanceof Items) return given;
  if (given instanceof Endpoint && "state" in given.spec) {
    const hint = "Load them into a table of work to do, and go through that.";
    throw misuse(builder, "A loop cannot go through changes or new rows, as only a data flow moves their state.", hint);
  }
  if (given instanceof Endpoint && "columns" in given.spec && given.spec.columns !== undefined) {
    const columns = schemaOf(builder, given.spec.columns as Columns);
    return new Items({ kind: "rows", endpoint: given, columns }, "each row");
  }
  if (Array.isArray(given)) return itemsOfList(builder, given);
  const hint = "For a flow's rows, put them in a recordset first.";
  throw misuse(builder, "forEach() takes files(), range(), a list, or a source that has columns.", hint);
}

function itemsOfList(builder: Builder, list: readonly unknown[]): Items {
  const isBare = list.length === 0 || !list.every((item) => item !== null && Object(item).constructor === Object);
  const rows = list.map((item) => (isBare ? { item } : { ...(item as object) })) as Record<string, unknown>[];
  const names = isBare ? ["item"] : [...new Set(rows.flatMap(Object.keys))];
  const columns: Schema = names.map((name) => ({
    name,
    type: typeOfAll(
      builder,
      rows.map((row) => row[name]),
    ),
  }));
  const declared = columns.map(({ name, type }) => [name, new DeclaredType(type)] as const);
  const endpoint = new Endpoint({ kind: "rows", rows, columns: declared });
  return new Items({ kind: "rows", endpoint, columns }, "each item", isBare);
}

function typeOfAll(builder: Builder, values: readonly unknown[]): ColumnType {
  const given = values.filter((value) => value !== null && value !== undefined);
  const nullable = given.length < values.length;
  const areAll = (type: string) => given.every((value) => typeof value === type);
  if (areAll("string")) return { ...TEXT, nullable };
  if (areAll("boolean")) return { ...BOOLEAN, nullable };
  if (given.every(Number.isSafeInteger)) return { ...WHOLE_NUMBER, nullable };
  if (areAll("number")) return { kind: "float", bits: 64, nullable };
  const hint = "For other values, declare their types with rows(list, columns).";
  throw misuse(builder, "A list's items must be all text, all numbers or all booleans, or objects of those.", hint);
}
