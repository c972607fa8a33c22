import fs from "node:fs";
import { join } from "node:path";
import { collect, param, rows, source, t } from "rowfuse";
import { describe, expect, it } from "vitest";
import { folderWith } from "../../support/folder.js";
import { IN, OUT, runApart } from "./file-column-examples.js";

it("rejects files that the user may not read or write", () => {
  const folder = folderWith({ "out/closed": "old", "out/locked/a": "old" });
  for (const [name, mode] of [
    [".", 0o755],
    ["out", 0o777],
    ["out/closed", 0],
    ["out/locked", 0o555],
  ]) {
    fs.chmodSync(join(folder.cwd, name), mode);
  }
  const { stdout, stderr } = runApart(
    folder.cwd,
    `if (process.geteuid() === 0) process.setuid(65534);
    const flow = holding(["closed", "locked/b"].map((file) => ({ file, body: "new" })));
    const options = { path: "file", folder: "out", onError: "redirect" };
    for (const step of [flow.importColumn("body", t.string(), options), flow.exportColumn("body", { ...options, ifExists: "truncate" })]) {
      for (const row of await collect(step.errors, { threads: 1 })) console.log(row.error_message);
    }`,
  );
  fs.chmodSync(join(folder.cwd, "out/locked"), 0o755);
  expect(stdout.split("\n"), stderr).toEqual([
    '"closed" cannot be read: permission denied (EACCES).',
    '"locked/b" does not exist.',
    '"closed" cannot be written: permission denied (EACCES).',
    '"locked/b" cannot be written: permission denied (EACCES).',
    "",
  ]);
  expect(folder.list()).toEqual(["out", "out/closed", "out/locked", "out/locked/a"]);
});

describe("the options of a file column", () => {
  const flow = source(rows([], { file: t.string(), body: t.bytes(), n: t.int() }));
  const read = (options, type = t.string()) => flow.importColumn("new", type, { ...IN, ...options });
  const write = (options, column = "file") => flow.exportColumn(column, { ...OUT, ...options });

  it.each([
    [flow.exportColumn("body"), "invalid_option", "path must name the column"],
    [read({ path: "flie" }), "unknown_column", 'Did you mean "file"?'],
    [read({ path: "n" }), "type_mismatch", "cannot hold a path"],
    [read({}, t.uuid()), "type_mismatch", "cannot hold a file's contents"],
    [write({}, "n"), "type_mismatch", "cannot hold a file's contents"],
    [read({ folder: undefined }), "invalid_option", "folder cannot be undefined"],
    [read({ folder: param("at", t.string(), { default: "" }) }), "invalid_option", 'folder cannot be ""'],
    [read({ encoding: "utf-7" }), "invalid_option", 'encoding cannot be "utf-7"'],
    [read({ encoding: "utf-8" }, t.bytes()), "invalid_option", "encoding is for text"],
    [read({ maxSize: "1GB" }), "invalid_option", "up to 256MB"],
    [read({ maxSize: "lots" }), "invalid_option", "up to 256MB"],
    [read({ bom: true }), "unknown_option", 'no option "bom"'],
    [write({ bom: true }, "body"), "invalid_option", "bom is for text"],
    [write({ bom: true, encoding: "windows-1252" }), "invalid_option", "has no byte order mark"],
    [write({ ifExists: param("how", t.string(), { default: "skip" }) }), "invalid_option", 'ifExists cannot be "skip"'],
    [write({ onError: "null" }), "invalid_option", 'onError cannot be "null"'],
  ])("are checked before any row: %#", async (step, code, words) => {
    const error = await collect(step.named("files")).catch((thrown) => thrown);
    expect(error).toMatchObject({ name: "CompileError", code, step: "files", message: expect.stringContaining(words) });
  });
});
