// Another program changes a file while a flow reads it.
import * as fs from "node:fs";
import { join } from "node:path";
import {
  cache,
  collect,
  csv,
  dataFlow,
  excel,
  fixedWidth,
  jsonLines,
  parquet,
  raw,
  rows,
  run,
  source,
  t,
  xml,
} from "rowfuse";
import { describe, expect, test, vi } from "vitest";
import { folderWith } from "../support/folder.ts";

const COLUMNS = { id: t.int(), note: t.string(40) };
const OPTIONS = { chunkSize: 256, threads: 1, fsync: false };
const rowsOf = (letter) => Array.from({ length: 300 }, (_, id) => ({ id: 1000 + id, note: letter.repeat(40) }));
/** A whole second, which can be set again exactly. */
const WRITTEN = 1_700_000_000;

const FORMATS = {
  "in.csv": (name) => csv(name, COLUMNS),
  "in.csv.gz": (name) => csv(name, COLUMNS),
  "utf-16.csv": (name) => csv(name, COLUMNS, { encoding: "utf-16" }),
  "in.txt": (name) => fixedWidth(name, COLUMNS, { widths: { id: 4, note: 40 } }),
  "in.jsonl": (name) => jsonLines(name, COLUMNS),
  "in.xml": (name) => xml(name, COLUMNS, { row: "/rows/row" }),
  "in.xlsx": (name) => excel(name, COLUMNS),
  "in.parquet": (name) => parquet(name, COLUMNS),
  "in.raw": (name) => raw(name, COLUMNS),
  "in.cache": (file) => cache(COLUMNS, { on: "id", file }),
};

const overwrite = (path, bytes) => fs.writeFileSync(path, bytes, { flag: "r+" });

/** Each is given the file's path, and another version of it. */
const CHANGES = {
  grown: (path) => fs.appendFileSync(path, "\n"),
  truncated: (path, other) => fs.truncateSync(path, other.length >> 1),
  "rewritten in place": overwrite,
  "rewritten with what cannot be parsed": (path, other) => overwrite(path, Buffer.alloc(other.length, "x,\n")),
  "rewritten, and given its old time": (path, other) => {
    overwrite(path, other);
    fs.utimesSync(path, WRITTEN, WRITTEN);
  },
  replaced: (path, other) => {
    fs.writeFileSync(`${path}.new`, other);
    fs.renameSync(`${path}.new`, path);
  },
};

async function bytesOf(name, letter) {
  if (name === "in.xml") {
    const elements = rowsOf(letter).map(({ id, note }) => `<row><id>${id}</id><note>${note}</note></row>`);
    return Buffer.from(`<rows>${elements.join("")}</rows>`);
  }
  const { cwd } = folderWith();
  await run(dataFlow("write", [source(rows(rowsOf(letter), COLUMNS)).to(FORMATS[name](name))]), { cwd, fsync: false });
  return fs.readFileSync(join(cwd, name));
}

/** Runs a flow into out.csv, and makes a change to a file when the first rows have been read. */
async function runChanging(flow, name, bytes, change) {
  const folder = folderWith({ [name]: bytes, "out.csv": "old" });
  const path = join(folder.cwd, name);
  fs.utimesSync(path, WRITTEN, WRITTEN);
  // Some systems' files get their times from a clock that ticks only every few milliseconds.
  const clock = join(folderWith().cwd, "clock");
  do fs.writeFileSync(clock, "tick");
  while (fs.statSync(clock).ctimeMs <= fs.statSync(path).ctimeMs);

  let chunks = 0;
  const onProgress = () => chunks++ === 0 && change(path);
  const task = dataFlow("copy", [flow.to(csv("out.csv"))]);
  const { code, file, step } = await run(task, { ...OPTIONS, cwd: folder.cwd, onProgress }).catch((error) => error);
  return { code, file, step, out: folder.read("out.csv"), files: folder.list() };
}

const refusalOf = (name) => ({
  code: "file_changed",
  file: name,
  step: "read",
  out: "old",
  files: [name, "out.csv"].sort(),
});

describe.each(Object.keys(FORMATS))("%s", (name) => {
  const read = () => source(FORMATS[name](name)).named("read");

  test("fails the run, and is named as the cause, however it changes while it is read", async () => {
    const [bytes, other] = [await bytesOf(name, "a"), await bytesOf(name, "b")];
    for (const [how, change] of Object.entries(CHANGES)) {
      const outcome = await runChanging(read(), name, bytes, (path) => change(path, other));
      expect.soft(outcome, how).toEqual(refusalOf(name));
    }
  });

  test("fails the run if it changes before its turn", async () => {
    const [bytes, other] = [await bytesOf(name, "a"), await bytesOf(name, "b")];
    const flow = source(rows(rowsOf("a"), COLUMNS)).unionAll(read());
    expect(await runChanging(flow, name, bytes, (path) => CHANGES.replaced(path, other))).toEqual(refusalOf(name));
  });
});

test("a file that was empty when the run began is not read half written", async () => {
  const flow = source(rows(rowsOf("a"), COLUMNS)).unionAll(source(jsonLines("in.jsonl", COLUMNS)).named("read"));
  const start = (path) => fs.appendFileSync(path, '{"id":1,"note":"a"}\n');
  expect(await runChanging(flow, "in.jsonl", "", start)).toEqual(refusalOf("in.jsonl"));
});

test("a file that is removed once it is open is still read whole", async () => {
  const bytes = await bytesOf("in.csv", "a");
  const { out } = await runChanging(source(csv("in.csv", COLUMNS)), "in.csv", bytes, fs.unlinkSync);
  expect(out).toBe(bytes.toString());
});

test("a file that is rewritten while importColumn reads it is its row's error", async () => {
  const { cwd } = folderWith({ "in/a.txt": "old" });
  const path = join(cwd, "in/a.txt");
  fs.utimesSync(path, WRITTEN, WRITTEN);
  const handle = await fs.promises.open(path);
  await handle.close();
  const { read } = handle;
  const spy = vi.spyOn(Object.getPrototypeOf(handle), "read").mockImplementation(function (...given) {
    overwrite(path, "new");
    return read.apply(this, given);
  });
  const names = source(rows([{ file: "a.txt" }], { file: t.string() }));
  const reading = collect(names.importColumn("text", t.string(), { path: "file", folder: "in" }), { cwd });
  await expect(reading.finally(() => spy.mockRestore())).rejects.toMatchObject({ code: "unreadable_file" });
});
