import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { collect, csv, dataFlow, run, t } from "rowfuse";
import { describe, expect, it } from "vitest";
import { folderWith } from "../../support/folder.js";
import { errorOf, inEveryMode, rowsOf } from "../../support/modes.js";
import {
  addOddities,
  BAD_PATHS,
  filesIn,
  hex,
  holding,
  naming,
  OUT,
  replaceInFs,
  runApart,
} from "./file-column-examples.js";

describe("exportColumn", () => {
  /** The files after a run, and each reject's path and code. */
  const exported = (before, flow, options = {}, prepare = (_cwd) => {}) =>
    inEveryMode(async (mode) => {
      const folder = folderWith(before);
      prepare(folder.cwd);
      const { errors } = flow.exportColumn("body", { ...OUT, ...options, onError: "redirect" });
      const rejects = await collect(errors, { ...mode, cwd: folder.cwd });
      return { ...filesIn(folder), rejects: rejects.map((row) => [row.file, row.error_code]) };
    });

  it("creates files and their folders, and passes the rows on", async () => {
    const outcome = await inEveryMode(async (mode) => {
      const folder = folderWith();
      const flow = holding(
        [
          ["a", hex("00ff")],
          ["x/y/b", hex("")],
        ],
        t.bytes(),
      ).exportColumn("body", OUT);
      await run(dataFlow("export", [flow.to(csv("out/index.csv"))]), { ...mode, cwd: folder.cwd });
      return filesIn(folder);
    });
    expect(outcome).toEqual({ "out/a": "\0\xff", "out/x/y/b": "", "out/index.csv": 'file,body\na,00FF\nx/y/b,""\n' });
  });

  it.each([
    [undefined, { "out/a": "old", "out/b": "2" }, ["a", "./sub/../b", "near", "b"]],
    ["append", { "out/a": "old1114", "out/b": "235" }, []],
    ["truncate", { "out/a": "4", "out/b": "5" }, []],
  ])("with ifExists %s, treats an earlier row's file as one that exists", async (ifExists, files, rejected) => {
    const flow = holding([
      ["a", "111"],
      ["b", "2"],
      ["./sub/../b", "3"],
      ["near", "4"],
      ["b", "5"],
    ]);
    const outcome = await exported({ "out/a": "old" }, flow, { ifExists }, (cwd) => addOddities(cwd, "out"));
    expect(outcome).toEqual({ ...files, rejects: rejected.map((file) => [file, "file_exists"]) });
  });

  it("knows another case for the same file where the file system does", async () => {
    const flow = holding([
      ["a", "1"],
      ["A", "2"],
    ]);
    if (process.platform === "linux")
      expect(await exported({}, flow)).toEqual({ "out/a": "1", "out/A": "2", rejects: [] });
    replaceInFs(
      "lstat",
      (lstat) => (file, options) => lstat(join(dirname(file), basename(file).toLowerCase()), options),
    );
    expect(await exported({}, flow)).toEqual({ "out/a": "1", rejects: [["A", "file_exists"]] });
  });

  it("appends to a long file, which keeps its mode", async () => {
    const old = "0123456".repeat(400_000);
    await inEveryMode(async (mode) => {
      const { cwd, read } = folderWith({ "out/a": old });
      fs.chmodSync(join(cwd, "out/a"), 0o640);
      await collect(holding([["a", "!"]]).exportColumn("body", { ...OUT, ifExists: "append" }), { ...mode, cwd });
      expect([read("out/a") === `${old}!`, fs.statSync(join(cwd, "out/a")).mode & 0o777]).toEqual([true, 0o640]);
    });
  });

  it("writes nothing for null, and rejects a value that has no path", async () => {
    const flow = holding([
      ["a", null],
      ["b", null],
      [null, null],
      [null, ""],
      ["c", ""],
    ]);
    expect(await exported({ "out/a": "old" }, flow, { ifExists: "truncate" })).toEqual({
      "out/a": "old",
      "out/c": "",
      rejects: [[null, "unexpected_null"]],
    });
  });

  it.each([
    [{}, "c3a9e282ac"],
    [{ bom: true }, "efbbbfc3a9e282ac"],
    [{ encoding: "utf-16le", bom: true }, "fffee900ac20"],
    [{ encoding: "utf-16be" }, "00e920ac"],
    [{ encoding: "windows-1252" }, "e980"],
  ])("encodes with %j", async (options, digits) => {
    expect((await exported({}, holding([["a", "é€"]]), options))["out/a"]).toBe(hex(digits).toString("latin1"));
  });

  it("puts a byte order mark only at a file's start", async () => {
    const mark = "\xef\xbb\xbf";
    const flow = holding([
      ["full", "1"],
      ["empty", "2"],
      ["new", "3"],
      ["new", "4"],
    ]);
    const before = { "out/full": "old", "out/empty": "" };
    const appended = await exported(before, flow, { bom: true, ifExists: "append" });
    expect(appended).toMatchObject({ "out/full": "old1", "out/empty": `${mark}2`, "out/new": `${mark}34` });
    const truncated = await exported(before, flow, { bom: true, ifExists: "truncate" });
    expect(truncated).toMatchObject({ "out/full": `${mark}1`, "out/new": `${mark}4` });
  });

  it("writes text that starts like a byte order mark so that it reads back", async () => {
    const { cwd } = folderWith();
    await collect(holding([["a", "\uFEFFx"]]).exportColumn("body", OUT), { cwd });
    expect(await rowsOf(naming(["a"]).importColumn("body", t.string(), OUT), { cwd })).toMatchObject([
      { body: "\uFEFFx" },
    ]);
  });

  it("rejects text that the code page lacks, and leaves its file alone", async () => {
    const options = { encoding: "windows-1252", ifExists: "truncate" };
    expect(await exported({ "out/a": "old" }, holding([["a", "Łódź"]]), options)).toEqual({
      "out/a": "old",
      rejects: [["a", "invalid_encoding"]],
    });
  });

  it("rejects what cannot be a file inside the folder", async () => {
    const before = { "out/a": "a", "out/sub/b": "b", "private/key": "key" };
    const cases = [
      ...BAD_PATHS,
      ["a/b", "unwritable_file"],
      ["loop", "unwritable_file"],
      [`new/${"n".repeat(256)}`, "unwritable_file"],
      ["made", "not_a_file"],
      ["made/c/d", "unwritable_file"],
    ];
    const flow = holding([["made/c", "c"], ...cases.map(([file]) => [file, "x"])]);
    const { rejects, ...files } = await exported(before, flow, { ifExists: "truncate" }, (cwd) =>
      addOddities(cwd, "out"),
    );
    expect(rejects).toEqual(cases);
    // The listing follows the link to the neighbour.
    const { "out/exit/key": _, ...real } = files;
    expect(real).toEqual({ ...before, "out/made/c": "c" });
  });

  it("takes an absolute path only inside the folder", async () => {
    await inEveryMode(async (mode) => {
      const folder = folderWith();
      const flow = holding(["out", "out2"].map((name) => [`${folder.cwd}/${name}/a`, name]));
      const { errors } = flow.exportColumn("body", { ...OUT, onError: "redirect" });
      expect(await collect(errors, { ...mode, cwd: folder.cwd })).toMatchObject([{ error_code: "outside_folder" }]);
      expect(filesIn(folder)).toEqual({ "out/a": "out" });
    });
  });

  /** The error of a run that must leave its folder as it was. */
  const failureLeavingAll = (sinksOf) =>
    errorOf(async (mode) => {
      const { cwd, list, read } = folderWith({ "out/a": "old" });
      const cancellation = new AbortController();
      try {
        await run(dataFlow("export", sinksOf(cancellation)), { ...mode, cwd, signal: cancellation.signal });
      } finally {
        expect([list(), read("out/a")]).toEqual([["out", "out/a"], "old"]);
      }
    });
  const many = [["a", "1"], ...Array.from({ length: 30 }, (_, index) => [`x/${index}/b`, "2"])];
  const appending = (pairs = many) => holding(pairs).exportColumn("body", { ...OUT, ifExists: "append" });

  it("changes nothing if the run fails or is cancelled", async () => {
    const failure = await failureLeavingAll(() => [appending([...many, ["../a", "3"]]).discard()]);
    expect(failure).toMatchObject({ code: "outside_folder", step: "exportColumn body", line: 32, column: "file" });
    const cancelling = (cancellation) => [
      appending()
        .script({}, () => cancellation.abort())
        .discard(),
    ];
    expect(await failureLeavingAll(cancelling)).toMatchObject({ code: "cancelled" });
  });

  it("fails the run, whatever onError says, if the disk is full", async () => {
    const full = Object.assign(new Error("full"), { code: "ENOSPC" });
    replaceInFs(
      "open",
      (open) =>
        (file, ...rest) =>
          file.includes("/x/7/") ? Promise.reject(full) : open(file, ...rest),
    );
    const flow = holding(many).exportColumn("body", { ...OUT, onError: (errors) => errors.discard() });
    expect(await failureLeavingAll(() => [flow.discard()])).toMatchObject({ code: "write_failed", file: "x/7/b" });
  });

  it("fails the run if a destination or another step writes the same file", async () => {
    expect(await failureLeavingAll(() => [appending().to(csv("out/x/3/b"))])).toMatchObject({
      code: "shared_destination",
      reason: "A destination writes the same file.",
      file: "x/3/b",
    });
    for (const file of ["./x/3/b", "x/3/b/c", "x/3"]) {
      const sinks = [
        appending().named("one").discard(),
        appending([[file, "3"]])
          .named("two")
          .discard(),
      ];
      const expected = { code: "shared_destination", step: "two", reason: 'The step "one" writes the same file.' };
      expect(await failureLeavingAll(() => sinks)).toMatchObject(expected);
    }
  });

  it.each([
    ["append", "a"],
    ["fail", "b"],
  ])("with %s, keeps what another program wrote meanwhile", async (ifExists, file) => {
    await inEveryMode(async (mode) => {
      const folder = folderWith({ "out/a": "old" });
      const flow = holding([
        ["c", "1"],
        [file, "2"],
      ])
        .exportColumn("body", { ...OUT, ifExists })
        .sort("file")
        .script({}, () => folder.write(`out/${file}`, "theirs"));
      await expect(collect(flow, { ...mode, cwd: folder.cwd })).rejects.toMatchObject({ code: "commit_failed" });
      expect(filesIn(folder)).toEqual({ "out/a": "old", [`out/${file}`]: "theirs" });
    });
  });

  const committed = { ...Object.fromEntries(many.map(([file, body]) => [`out/${file}`, body])), "out/a": "old1" };

  it.each([
    ["mkdir", 20, { "out/a": "old" }],
    ["link", 5, { "out/a": "old" }],
    ["rename", 1, committed],
    ["rename", 20, committed],
    ["unlink", 20, committed],
  ])("is all or nothing for the next run after a kill at %s %i", async (call, count, files) => {
    const folder = folderWith({ "out/a": "old" });
    const { signal } = runApart(
      folder.cwd,
      `let left = ${count};
      const original = fs.${call};
      fs.${call} = (...args) => (--left === 0 ? process.kill(process.pid, "SIGKILL") : original(...args));
      syncBuiltinESMExports();
      const list = ${JSON.stringify(many.map(([file, body]) => ({ file, body })))};
      await collect(holding(list).exportColumn("body", { path: "file", folder: "out", ifExists: "append" }));`,
    );
    expect(signal).toBe("SIGKILL");
    await collect(appending([["other", "3"]]), { cwd: folder.cwd });
    expect(filesIn(folder)).toEqual({ ...files, "out/other": "3" });
  });

  it("writes more files and folders than there are descriptors, and links most copies of the record", () => {
    const folder = folderWith();
    const { stdout, stderr } = runApart(
      folder.cwd,
      `const original = fs.link;
      let links = 0;
      fs.link = (...args) => original(...args).then(() => links++);
      syncBuiltinESMExports();
      const list = Array.from({ length: 300 }, (_, n) => ({ file: (n % 150) + "/a", body: n + ";" }));
      await collect(holding(list).exportColumn("body", { path: "file", folder: "out", ifExists: "append" }));
      console.log(links);`,
    );
    expect({ stdout, stderr }).toEqual({ stdout: "142\n", stderr: "" });
    const expected = Array.from({ length: 150 }, (_, n) => [`out/${n}/a`, `${n};${n + 150};`]);
    expect(filesIn(folder)).toEqual(Object.fromEntries(expected));
  });

  it("commits where there are no hard links", async () => {
    replaceInFs("link", () => () => Promise.reject(Object.assign(new Error("no links"), { code: "EPERM" })));
    expect(await exported({ "out/a": "old" }, holding(many), { ifExists: "append" })).toEqual({
      ...committed,
      rejects: [],
    });
  });
});
