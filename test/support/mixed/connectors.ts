// Each kind of file and table, as a place where a random pipeline's rows can be put and read back.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  cache,
  csv,
  dataFlow,
  excel,
  fixedWidth,
  jsonLines,
  parquet,
  raw,
  recordset,
  rows,
  run,
  source,
  sql,
  sqlite,
  t,
  xml,
} from "rowfuse";
import { COLUMNS } from "../random-pipeline.ts";

const TEXT = t.string().nullable();
const escaped = ({ s }) => (s === null ? null : `~${encodeURIComponent(s)}`);
const unescaped = (flow) => flow.derive("s", TEXT, ({ s }) => (s === null ? null : decodeURIComponent(s.slice(1))));

const plain = (endpoint) => ({ write: (flow) => flow.to(endpoint), read: () => source(endpoint) });

/** For a format that cannot hold every text. */
const escaping = (endpoint) => ({
  write: (flow) => flow.derive("s", TEXT, escaped).to(endpoint),
  read: () => unescaped(source(endpoint)),
});

function table(name, read) {
  const db = sqlite(`${name.split("/")[0]}.db`);
  const tableName = name.replace("/", "_");
  return {
    write: (flow) => flow.to(db.table(tableName, COLUMNS, { create: true, mode: "replace" })),
    read: () => source(read(db, tableName)),
  };
}

/** Each takes a path with no ending. */
export const DESTINATIONS = {
  gzip: (name) => plain(csv(`${name}.csv.gz`, COLUMNS)),
  "UTF-16": (name) => plain(csv(`${name}.txt`, COLUMNS, { encoding: "utf-16", delimiter: "||" })),
  quoted: (name) => plain(csv(`${name}.csv`, COLUMNS, { quote: ["s"], rowDelimiter: "\r\n" })),
  fixedWidth: (name) => escaping(fixedWidth(`${name}.txt`, COLUMNS, { widths: { id: 8, k: 8, s: 150, d: 24 } })),
  jsonLines: (name) => plain(jsonLines(`${name}.jsonl`, COLUMNS)),
  excel: (name) => plain(excel(`${name}.xlsx`, COLUMNS)),
  parquet: (name) => plain(parquet(`${name}.parquet`, COLUMNS)),
  raw: (name) => plain(raw(`${name}.raw`, COLUMNS)),
  cache: (name) => plain(cache(COLUMNS, { on: "id", file: `${name}.cache` })),
  recordset: () => plain(recordset(COLUMNS)),
  table: (name) => table(name, (db, tableName) => db.table(tableName, COLUMNS)),
  query: (name) =>
    table(name, (db, tableName) => db.query(sql`select * from ${sql.identifier(tableName)} order by rowid`, COLUMNS)),
};

function xmlSource(name) {
  const element = (row) => {
    const children = Object.entries({ ...row, s: escaped(row) }).filter(([, value]) => value !== null);
    return `<row>${children.map(([tag, value]) => `<${tag}>${value}</${tag}>`).join("")}</row>\n`;
  };
  return {
    read: () => unescaped(source(xml(`${name}.xml`, COLUMNS, { row: "row" }))),
    fill(objects, cwd) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, `${name}.xml`), `<rows>${objects.map(element).join("")}</rows>`);
    },
  };
}

const filled = (destination) => (name) => {
  const { read, write } = destination(name);
  return {
    read,
    fill: (objects, cwd) => run(dataFlow("fill", [write(source(rows(objects, COLUMNS)))]), { cwd, fsync: false }),
  };
};

export const SOURCES = {
  ...Object.fromEntries(Object.entries(DESTINATIONS).map(([kind, destination]) => [kind, filled(destination)])),
  xml: xmlSource,
};
