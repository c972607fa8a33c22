// The kernels read text 16 bytes at a time, in ways that depend on its length. No byte may go unseen.
import { collect, csv, dataFlow, rows, run, source, t } from "rowfuse";
import { expect, test } from "vitest";
import { folderWith } from "../support/folder.ts";
import { upTo } from "./numbers.ts";

const LENGTHS = upTo(71).map((_, length) => length);
const plain = (length) => "m".repeat(length);

/** Each plain key, and each that has one of these in place of one of its bytes. */
const keysWith = (...odd) =>
  LENGTHS.flatMap((length) => [
    plain(length),
    ...odd.flatMap((one) => LENGTHS.slice(0, length).map((at) => plain(at) + one + plain(length - at - 1))),
  ]);

// Bytes 0 and 1 are escaped in a key.
const KEYS = keysWith("n", "\0", "\x01").map((key, id) => ({ id, key }));
const COLUMNS = { id: t.int(), key: t.string() };
const from = (list) => source(rows(list, COLUMNS));
const linesOf = async (flow) => (await collect(flow)).map((row) => Object.values(row).join()).join("\n");

test("keys that differ in one byte are grouped and sorted apart", async () => {
  const groups = from([...KEYS, ...KEYS]).aggregate("key", (group) => ({ id: group.max("id"), n: group.count() }));
  expect(await linesOf(groups.select("id", "n"))).toBe(KEYS.map(({ id }) => `${id},2`).join("\n"));
  const sorted = KEYS.toSorted((one, other) => (one.key < other.key ? -1 : 1)).map(({ id }) => id);
  const descending = from(KEYS).sort(["key", { column: "id", direction: "desc" }]);
  expect(await linesOf(descending.select("id"))).toBe(sorted.join("\n"));
});

test("a lookup and a join match only the same key", async () => {
  const even = from(KEYS.filter(({ id }) => id % 2 === 0)).rename({ id: "found" });
  const expected = KEYS.map(({ id }) => `${id},${id % 2 === 0 ? id : ""}`).join("\n");
  const looked = from(KEYS).lookup(even, { on: "key", add: "found", noMatch: "null" });
  expect(await linesOf(looked.select("id", "found"))).toBe(expected);
  expect(await linesOf(from(KEYS).join(even, { on: "key", type: "left" }).select("id", "found"))).toBe(expected);
});

// In a table, unequal hashes would hide a comparison that skips a byte.
test("text that differs in one byte is not equal", async () => {
  const pairs = KEYS.map(({ id, key }) => ({ id, key, other: plain(key.length) }));
  const same = source(rows(pairs, { ...COLUMNS, other: t.string() })).filter((row) => row.key === row.other);
  const expected = pairs.filter(({ key, other }) => key === other).map(({ id }) => id);
  expect(await linesOf(same.select("id"))).toBe(expected.join("\n"));
});

test("one special or accented letter anywhere in a field is written and read back", async () => {
  const { cwd } = folderWith();
  const texts = keysWith(",", '"', "\n", "\r", "é").map((key, id) => ({ id, key }));
  await run(dataFlow("write", [from(texts).to(csv("keys.csv"))]), { cwd, fsync: false });
  const read = source(csv("keys.csv", COLUMNS)).derive("length", t.int(), (row) => row.key.length);
  const found = (await collect(read, { cwd })).map(({ key, length }) => `${key} ${length}`);
  expect(found.join("|")).toBe(texts.map(({ key }) => `${key} ${key.length}`).join("|"));
});
