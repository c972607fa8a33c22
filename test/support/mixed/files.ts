// The places that are files or memory.
import { table as arqueroTable } from "arquero";
import {
  cache,
  csv,
  excel,
  fixedWidth,
  fromArquero,
  jsonLines,
  parquet,
  raw,
  recordset,
  script,
  source,
  t,
  toArquero,
  xml,
  xmlTables,
} from "rowfuse";
import { COLUMNS, NAMES } from "../random-pipeline.ts";
import { escaped, escaping, filled, flowOf, plain, unescaped } from "./place.ts";

const BOTH_WAYS = {
  gzip: (name) => plain(csv(`${name}.csv.gz`, COLUMNS)),
  "UTF-16": (name) => plain(csv(`${name}.txt`, COLUMNS, { encoding: "utf-16", delimiter: "||" })),
  quoted: (name) => plain(csv(`${name}.csv`, COLUMNS, { quote: ["s"], rowDelimiter: "\r\n" })),
  fixedWidth: (name) => escaping(plain(fixedWidth(`${name}.txt`, COLUMNS, { widths: { id: 8, k: 8, s: 150, d: 24 } }))),
  jsonLines: (name) => plain(jsonLines(`${name}.jsonl`, COLUMNS)),
  excel: (name) => plain(excel(`${name}.xlsx`, COLUMNS)),
  parquet: (name) => plain(parquet(`${name}.parquet`, COLUMNS)),
  raw: (name) => plain(raw(`${name}.raw`, COLUMNS)),
  cache: (name) => plain(cache(COLUMNS, { on: "id", file: `${name}.cache` })),
  recordset: () => plain(recordset(COLUMNS)),
};

export const FILE_DESTINATIONS = {
  ...BOTH_WAYS,
  arquero() {
    const result = toArquero();
    return { write: (flow) => flow.to(result), read: () => source(fromArquero(result.table, COLUMNS)) };
  },
  script() {
    const given = [];
    return { write: (flow) => flow.script({ row: async (row) => void given.push(row) }), read: () => flowOf(given) };
  },
  swapped(name, { swap }) {
    swap[`${name}.csv`] = [];
    return { write: (flow) => flow.to(csv(`${name}.csv`)), read: () => flowOf(swap[`${name}.csv`]) };
  },
};

function elementOf(row) {
  const children = Object.entries({ ...row, s: escaped(row) }).filter(([, value]) => value !== null);
  return `<row>${children.map(([tag, value]) => `<${tag}>${value}</${tag}>`).join("")}</row>\n`;
}

/** A row's `k` is in the element around it, so that one of the source's outputs is looked up in the other. */
function twoTables(name) {
  const { k, ...rest } = COLUMNS;
  const { groups, members } = xmlTables(`${name}.xml`, {
    groups: { row: "group", columns: { group: t.int(), k }, id: "group" },
    members: { row: "row", columns: { group: t.int(), ...rest }, parentId: "group" },
  });
  return members.lookup(groups, { on: "group", add: "k" }).select(...NAMES);
}

export const FILE_SOURCES = {
  ...filled(BOTH_WAYS),
  recordset(name, scene, objects) {
    scene.isAllInFolder = false;
    return filled(BOTH_WAYS).recordset(name, scene, objects);
  },
  rows: (_name, _scene, objects) => ({ read: () => flowOf(objects) }),
  script: (_name, _scene, objects) => ({ read: () => script({ columns: COLUMNS, rows: () => objects }) }),
  arquero(_name, _scene, objects) {
    const table = arqueroTable(NAMES.map((name) => [name, objects.map((row) => row[name])]));
    return { read: () => source(fromArquero(table, COLUMNS)) };
  },
  xml(name, { before }, objects) {
    before.push(({ write }) => write(`${name}.xml`, `<rows>${objects.map(elementOf).join("")}</rows>`));
    return { read: () => unescaped(source(xml(`${name}.xml`, COLUMNS, { row: "row" }))) };
  },
  xmlTables(name, { before }, objects) {
    const groups = objects.map(({ k, ...row }) => `<group k="${k ?? ""}">${elementOf(row)}</group>`);
    before.push(({ write }) => write(`${name}.xml`, `<rows>${groups.join("")}</rows>`));
    return { read: () => unescaped(twoTables(name)) };
  },
  swapped(name, { swap }, objects) {
    swap[`${name}.xml`] = {
      groups: objects.map(({ k }, group) => ({ group, k })),
      members: objects.map(({ k, ...row }, group) => ({ group, ...row })),
    };
    return { read: () => twoTables(name) };
  },
};
