// Inputs past the sizes at which JavaScript's integers, Maps and strings give out. Each answer follows from the input.
import { csv, raw, source, t } from "rowfuse";

/** A Map or a Set holds 2²⁴ entries. */
const KEYS = 17_000_000;
/** Each row has a note of 4,000 line ends, so that both lines and bytes pass 2³². */
const LONG_ROWS = 1_080_000;
const NOTE = `"${"\n".repeat(4000)}"`;
const FIELD_BYTES = 100e6;

/** A file's text, in pieces. */
function* text(header, count, lineOf) {
  let piece = `${header}\n`;
  for (let row = 0; row < count; row++) {
    piece += `${lineOf(row)}\n`;
    if (piece.length < 65_536) continue;
    yield piece;
    piece = "";
  }
  yield piece;
}

const keyOf = (row) => (row * 7919) % KEYS;
/** The first 1,000 keys come again at the end. */
const keys = { "keys.csv": () => text("key,row", KEYS + 1000, (row) => `${keyOf(row)},${row}`) };
const readKeys = () => source(csv("keys.csv", { key: t.int(), row: t.int() }));
const firstRows = () => text("key,row,first", KEYS + 1000, (row) => `${keyOf(row)},${row},${row % KEYS}`);
const reference = () => readKeys().filter((row) => row.row < 17_000_000);

const noteColumns = { id: t.int(), note: t.string() };
const notes = () => text("id,note", LONG_ROWS, (row) => `${row},${NOTE}`);
const long = {
  *"long.csv"() {
    yield* notes();
    yield "last,row\n";
  },
};
const readLong = () => source(csv("long.csv", noteColumns), { onError: "redirect" });

const field = (row) => (row === 1 ? `"${'é,""\nabcd'.repeat(FIELD_BYTES / 10)}"` : "short");
const readField = () => source(csv("field.csv", noteColumns, { maxRowSize: "128MB" }));

/**
 * `inputs` and `outputs` give each file's text, and `flows` the destinations of each data flow, which run in turn.
 * @type {Record<string, { inputs: object, flows: () => unknown[][], outputs: object }>}
 */
export const cases = {
  "A 100 MB field, through a callback, a sort and a lookup": {
    inputs: { "field.csv": () => text("id,note", 3, (row) => `${row},${field(row)}`) },
    flows() {
      const sorted = readField()
        .derive("size", t.int(), (row) => row.note.length)
        .sort({ column: "id", direction: "desc" })
        .select("id", "size");
      return [[sorted.lookup(readField(), { on: "id", add: "note" }).to(csv("out.csv"))]];
    },
    outputs: {
      "out.csv": () => text("id,size,note", 3, (row) => `${2 - row},${row === 1 ? 80e6 : 5},${field(row)}`),
    },
  },
  "4.3 GB and 4.3 billion lines, copied, with a reject at the end": {
    inputs: long,
    flows() {
      const read = readLong();
      return [[read.to(csv("out.csv")), read.errors.select("error_line", "error_raw").to(csv("rejects.csv"))]];
    },
    outputs: {
      "out.csv": notes,
      "rejects.csv": () => text("error_line,error_raw", 1, () => `${2 + LONG_ROWS * 4001},"last,row"`),
    },
  },
  "The same, sorted into a raw file and read back": {
    inputs: long,
    flows() {
      const read = readLong();
      return [
        [read.sort({ column: "id", direction: "desc" }).to(raw("sorted.raw")), read.errors.discard()],
        [source(raw("sorted.raw", noteColumns)).to(csv("out.csv"))],
      ];
    },
    outputs: { "out.csv": () => text("id,note", LONG_ROWS, (row) => `${LONG_ROWS - 1 - row},${NOTE}`) },
  },
  "17,000,000 keys: `aggregate`": {
    inputs: keys,
    flows() {
      const groups = readKeys().aggregate("key", (group) => ({ rows: group.count() }));
      return [[groups.to(csv("out.csv"))]];
    },
    outputs: { "out.csv": () => text("key,rows", KEYS, (row) => `${keyOf(row)},${row < 1000 ? 2 : 1}`) },
  },
  "17,000,000 keys: `countDistinct`": {
    inputs: keys,
    flows() {
      const total = readKeys().aggregate([], (group) => ({ keys: group.countDistinct("key") }));
      return [[total.to(csv("out.csv"))]];
    },
    outputs: { "out.csv": () => text("keys", 1, () => KEYS) },
  },
  "17,000,000 keys: `distinct`": {
    inputs: keys,
    flows: () => [[readKeys().distinct("key").to(csv("out.csv"))]],
    outputs: { "out.csv": () => text("key,row", KEYS, (row) => `${keyOf(row)},${row}`) },
  },
  "17,000,000 keys: `lookup`": {
    inputs: keys,
    flows: () => [
      [
        readKeys()
          .lookup(reference(), { on: "key", add: { first: "row" } })
          .to(csv("out.csv")),
      ],
    ],
    outputs: { "out.csv": firstRows },
  },
  "17,000,000 keys: a full `join`": {
    inputs: keys,
    flows: () => [
      [
        readKeys()
          .join(reference(), { type: "full", on: "key", add: { first: "row" } })
          .to(csv("out.csv")),
      ],
    ],
    outputs: { "out.csv": firstRows },
  },
};
