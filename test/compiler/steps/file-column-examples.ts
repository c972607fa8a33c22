import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { rows, source, t } from "rowfuse";
import { onTestFinished } from "vitest";
import { ROOT } from "../../src/command.js";

export const hex = (digits) => Buffer.from(digits, "hex");
export const text = t.string().nullable();
export const IN = { path: "file", folder: "in" };
export const OUT = { path: "file", folder: "out" };

export const naming = (files) =>
  source(
    rows(
      files.map((file) => ({ file })),
      { file: text },
    ),
  );

export const holding = (pairs, type = text) =>
  source(
    rows(
      pairs.map(([file, body]) => ({ file, body })),
      { file: text, body: type },
    ),
  );

/** Every regular file below a folder, hidden ones too, with one character for each byte. */
export function filesIn({ cwd, list }) {
  const names = list().filter((name) => fs.lstatSync(join(cwd, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, fs.readFileSync(join(cwd, name), "latin1")]));
}

/** Puts a pipe in a folder, and links that lead within it and out of it to its neighbour `private`. */
export function addOddities(cwd, folder) {
  const links = { near: "a", exit: "../private", leak: "../private/key", dangling: "../private/new", loop: "loop" };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, join(cwd, folder, name));
  execFileSync("mkfifo", [join(cwd, folder, "pipe")]);
}

export const BAD_PATHS = [
  ["../private/key", "outside_folder"],
  ["../private/key/x", "outside_folder"],
  ["new/../../private/key", "outside_folder"],
  ["exit/key", "outside_folder"],
  ["exit/../a", "outside_folder"],
  ["new/../exit/key", "outside_folder"],
  ["leak", "outside_folder"],
  ["dangling", "outside_folder"],
  ["", "invalid_path"],
  ["a\0", "invalid_path"],
  ["..\\private\\key", "invalid_path"],
  [".rowfuse-1-1-1-1-1-1-1.commit", "invalid_path"],
  [".ROWFUSE-x/a", "invalid_path"],
  ["sub", "not_a_file"],
  ["new/", "not_a_file"],
  [".", "not_a_file"],
  ["pipe", "not_a_file"],
];

/** Runs a module in a process of its own, with `fs` as node:fs/promises and few descriptors to spare. */
export function runApart(cwd, body) {
  const input = `import fs from "node:fs/promises";
    import { syncBuiltinESMExports } from "node:module";
    import { collect, rows, source, t } from ${JSON.stringify(join(ROOT, "dist/index.js"))};
    const holding = (list) => source(rows(list, { file: t.string(), body: t.string() }));
    ${body}`;
  const command = 'ulimit -n 80 && exec "$0" --input-type=module';
  return spawnSync("sh", ["-c", command, process.execPath], { cwd, input, encoding: "utf8" });
}

export function replaceInFs(name, replacementOf) {
  const original = fs.promises[name];
  fs.promises[name] = replacementOf(original);
  syncBuiltinESMExports();
  onTestFinished(() => {
    fs.promises[name] = original;
    syncBuiltinESMExports();
  });
}
