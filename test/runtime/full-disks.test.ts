// A disk fills at each write of a run in turn.
import { promises, readFileSync } from "node:fs";
import { join } from "node:path";
import { cache, csv, dataFlow, excel, jsonLines, parquet, raw, rows, run, source, t } from "rowfuse";
import { afterEach, expect, test, vi } from "vitest";
import { folderWith } from "../support/folder.ts";

const COLUMNS = { id: t.int(), note: t.string() };

afterEach(() => vi.restoreAllMocks());

/** Gives a disk's room, in writes, which the test can set. */
async function fillableDisk() {
  const handle = await promises.open(import.meta.filename);
  await handle.close();
  const prototype = Object.getPrototypeOf(handle);
  const disk = { room: Infinity };
  for (const method of ["write", "writeFile"]) {
    const write = prototype[method];
    vi.spyOn(prototype, method).mockImplementation(function (...given) {
      if (disk.room-- > 0) return write.apply(this, given);
      return Promise.reject(
        Object.assign(new Error("ENOSPC: no space left on device"), { code: "ENOSPC", errno: -28 }),
      );
    });
  }
  return disk;
}

test.each([
  ["gzip", csv("out.csv.gz")],
  ["an append", csv("out.csv", { append: true })],
  ["JSON Lines", jsonLines("out.jsonl")],
  ["Excel", excel("out.xlsx")],
  ["Parquet", parquet("out.parquet")],
  ["a raw file", raw("out.raw")],
  ["a cache", cache(COLUMNS, { on: "id", file: "out.cache" })],
])("%s, and the file that goes with it, stay as they were", async (_, destination) => {
  const { cwd, list } = folderWith();
  const contents = () => list().map((name) => [name, readFileSync(join(cwd, name), "hex")]);
  function load(id) {
    const flow = source(rows([{ id, note: "a" }], COLUMNS));
    return run(dataFlow("load", [flow.to(destination), flow.to(csv("other.csv"))]), { cwd, fsync: false });
  }
  await load(1);
  const [before, disk, codes] = [contents(), await fillableDisk(), new Set()];
  for (let room = 0; ; room++) {
    disk.room = room;
    const { code, reason, hint } = await load(2).catch((error) => error);
    if (code === undefined) break;
    codes.add(code);
    expect([reason, hint]).toEqual([expect.stringContaining("ENOSPC"), expect.stringContaining("Free some space")]);
    expect(contents()).toEqual(before);
  }
  expect([...codes]).toEqual(["write_failed", "commit_failed"]);
  expect(contents()).not.toEqual(before);
});
