import fs from "node:fs";
import { join } from "node:path";
import { collect, param, path, t } from "rowfuse";
import { describe, expect, it } from "vitest";
import { folderWith } from "../../support/folder.js";
import { errorOf, rowsOf } from "../../support/modes.js";
import { addOddities, BAD_PATHS, hex, IN, naming, replaceInFs } from "./file-column-examples.js";

describe("importColumn", () => {
  const imported = async (flow, cwd, options = {}) => (await rowsOf(flow, { cwd, ...options })).map((row) => row.body);
  const rejectsOf = (cwd, files, options = {}, type = t.string()) =>
    rowsOf(naming(files).importColumn("body", type, { ...IN, ...options, onError: "redirect" }).errors, { cwd });

  it("reads bytes as they are, and gives null for a null path", async () => {
    const { cwd } = folderWith({ "in/a": hex("efbbbf00ff"), "in/sub/empty": "" });
    const bodies = await imported(naming(["a", null, "sub/empty"]).importColumn("body", t.bytes(), IN), cwd);
    expect(bodies.map((body) => body && [...body])).toEqual([[0xef, 0xbb, 0xbf, 0, 0xff], null, []]);
  });

  it("keeps the rows in order while a few reads overlap", async () => {
    const names = Array.from({ length: 100 }, (_, index) => `${index}`);
    const { cwd } = folderWith(Object.fromEntries(names.map((name) => [`in/${name}`, `#${name}`])));
    let [waiting, most] = [0, 0];
    replaceInFs("open", (open) => async (file, ...rest) => {
      most = Math.max(most, ++waiting);
      await new Promise((resolve) => setTimeout(resolve, file.endsWith("0") ? 5 : 0));
      waiting--;
      return open(file, ...rest);
    });
    const flow = naming(names).importColumn("file", t.string(), IN).rename({ file: "body" });
    expect(await imported(flow, cwd)).toEqual(names.map((name) => `#${name}`));
    expect([most > 1, most <= 8]).toEqual([true, true]);
  });

  it.each([
    [undefined, "c3a9e282ac0d0a"],
    ["utf-8", "efbbbfc3a9e282ac0d0a"],
    ["utf-16le", "e900ac200d000a00"],
    ["utf-16le", "fffee900ac200d000a00"],
    ["utf-16be", "feff00e920ac000d000a"],
    ["windows-1252", "e9800d0a"],
  ])("decodes %s from %s", async (encoding, digits) => {
    const { cwd } = folderWith({ "in/a": hex(digits) });
    expect(await imported(naming(["a"]).importColumn("body", t.string(), { ...IN, encoding }), cwd)).toEqual([
      "é€\r\n",
    ]);
  });

  it.each([
    [{}, "436166e9", "has bytes that are not valid utf-8"],
    [{}, "fffe4100", "has the byte order mark of utf-16le, not of utf-8"],
    [{ encoding: "utf-16le" }, "410042", "has bytes that are not valid utf-16le"],
    [{ encoding: "utf-16le" }, "00d84100", "has bytes that are not valid utf-16le"],
    [{ encoding: "utf-16le" }, "feff0041", "has the byte order mark of utf-16be, not of utf-16le"],
    [{ encoding: "utf-16le" }, "fffe000041000000", "has the byte order mark of utf-32le, not of utf-16le"],
    [{ encoding: "windows-1252" }, "efbbbf41", "has the byte order mark of utf-8, not of windows-1252"],
    [{ encoding: "utf-16le", expectBom: true }, "4100", "has no byte order mark"],
  ])("with %j rejects %s", async (options, digits, complaint) => {
    expect(await rejectsOf(folderWith({ "in/a": hex(digits) }).cwd, ["a"], options)).toMatchObject([
      { file: "a", error_column: "file", error_code: "invalid_encoding", error_message: `"a" ${complaint}.` },
    ]);
  });

  it("rejects what is not a readable file inside the folder", async () => {
    const { cwd } = folderWith({ "in/a": "a", "in/sub/b": "b", "private/key": "key", "in2/a": "a", "in/huge": "" });
    addOddities(cwd, "in");
    fs.truncateSync(join(cwd, "in/huge"), 2 ** 33);
    const cases = [
      ...BAD_PATHS,
      [`${cwd}/private/key`, "outside_folder"],
      [`${cwd}/in2/a`, "outside_folder"],
      ["absent", "missing_file"],
      ["a/b", "missing_file"],
      ["loop", "unreadable_file"],
      ["huge", "file_too_large"],
    ];
    const rejects = await rejectsOf(
      cwd,
      cases.map(([file]) => file),
    );
    expect(rejects.map((row) => [row.file, row.error_code])).toEqual(cases);
  });

  it("takes any spelling that stays inside, in a folder that is a Ref and a link", async () => {
    const { cwd } = folderWith({ "in/a": "a", "in/sub/b": "b", "in/..c": "a" });
    addOddities(cwd, "in");
    fs.symlinkSync("in", join(cwd, "inbox"));
    const files = ["./a", "sub/../a", "near", "..c", `${cwd}/in/a`, `${cwd}/inbox/a`];
    const flow = naming(files).importColumn("body", t.string(), { ...IN, folder: path`${param("at", t.string())}box` });
    expect(await imported(flow, cwd, { params: { at: "in" } })).toEqual(files.map(() => "a"));
  });

  it("holds files to maxSize, and text to its declared length", async () => {
    const { cwd } = folderWith({ "in/2": "éé", "in/3": "abc", "in/5": "abcde" });
    expect(await rejectsOf(cwd, ["2", "3", "5"], { maxSize: 4 }, t.string(2))).toMatchObject([
      { file: "3", error_column: "body", error_code: "too_long" },
      { file: "5", error_column: "file", error_message: '"5" has 5 bytes, and maxSize is 4.' },
    ]);
  });

  it("follows onError, the column's before the step's", async () => {
    const { cwd } = folderWith({ "in/a": "a" });
    const read = (type, onError) => naming(["a", "x", "y"]).importColumn("body", type, { ...IN, onError });
    expect(await imported(read(t.string(), "null"), cwd)).toEqual(["a", null, null]);
    expect(await imported(read(t.string().onError("null"), "redirect"), cwd)).toEqual(["a", null, null]);
    expect(await rowsOf(read(t.string().onError("redirect")).errors, { cwd })).toHaveLength(2);
    const error = await errorOf((mode) => collect(read(t.string()).drop("body"), { ...mode, cwd }));
    expect(error).toMatchObject({ code: "missing_file", step: "importColumn body", line: 2, value: '"x"' });
  });

  it("fails the run, whatever onError says, if the folder is missing", async () => {
    const flow = naming(["a"]).importColumn("body", t.string(), { ...IN, onError: "null" });
    const error = await errorOf((mode) => collect(flow, { ...mode, cwd: folderWith().cwd }));
    expect(error).toMatchObject({ code: "missing_file", reason: "The folder does not exist.", file: "in" });
  });
});
