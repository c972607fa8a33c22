// Other programs, and rowfuse's own `infer`, go by a file's extension. So nothing is written under another format's.
import { invalidOption } from "../values/invalid-option.js";

interface NamedFormat {
  readonly extension: RegExp;
  readonly what: string;
  /** The endpoints that write it. */
  readonly writers: readonly string[];
  readonly isText?: boolean;
}

/** An extension that many formats use, such as .txt, .dat, .raw or .db, claims nothing. */
const FORMATS: readonly NamedFormat[] = [
  { extension: /\.csv$/i, what: "CSV", writers: ["csv"], isText: true },
  { extension: /\.(jsonl?|ndjson)$/i, what: "JSON", writers: ["jsonLines"], isText: true },
  { extension: /\.(xml|xsd)$/i, what: "XML", writers: [], isText: true },
  { extension: /\.xls[xm]$/i, what: "a workbook", writers: ["excel"] },
  { extension: /\.(xlsb?|ods)$/i, what: "a kind of workbook that rowfuse does not write", writers: [] },
  { extension: /\.(parquet|pq)$/i, what: "Parquet", writers: ["parquet"] },
  { extension: /\.sqlite3?$/i, what: "an SQLite database", writers: ["sqlite"] },
  { extension: /\.zip$/i, what: "a zip archive", writers: [] },
];

const OWN_EXTENSIONS: Readonly<Record<string, string>> = {
  csv: ".csv",
  fixedWidth: ".txt",
  jsonLines: ".jsonl",
  excel: ".xlsx",
  parquet: ".parquet",
  raw: ".raw",
  cache: ".cache",
  sqlite: ".db",
};
const PACKERS = ["csv", "fixedWidth", "jsonLines"];

/**
 * @param writer The endpoint's kind.
 * @param isFreeText Whether each row is written as just its one value, so that the file can be any text format.
 */
export function refuseMisleadingName(path: string, writer: string, isFreeText = false): void {
  const name = PACKERS.includes(writer) ? path.replace(/\.gz$/i, "") : path;
  const claimed = /\.gz$/i.test(name)
    ? { what: "gzip data", writers: [] as string[], isText: false }
    : FORMATS.find(({ extension }) => extension.test(name));
  if (claimed === undefined || claimed.writers.includes(writer) || (isFreeText && claimed.isText)) return;
  const other = claimed.writers.length > 0 ? `, or write it with ${claimed.writers[0]}()` : "";
  const hint = `That name says ${claimed.what}, but this is ${writer}(). End it with ${OWN_EXTENSIONS[writer]}${other}.`;
  throw invalidOption("path", path, hint);
}
