import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../src/command.js";
import { folderWith } from "../support/folder.js";

export const programText = (name) => readFileSync(new URL(`programs/${name}`, import.meta.url), "utf8");

export const asCommonJs = (program) =>
  program.replace(/^import (.*) from "rowfuse"/m, 'const $1 = require("rowfuse")').replace("export ", "");

export const tool = (name) => `'${join(ROOT, "node_modules/.bin", name)}'`;

/** Links installed packages, or this one, into a folder's node_modules. */
export function install(cwd, ...names) {
  for (const name of names) {
    mkdirSync(dirname(join(cwd, "node_modules", name)), { recursive: true });
    symlinkSync(name === "rowfuse" ? ROOT : join(ROOT, "node_modules", name), join(cwd, "node_modules", name));
  }
}

/** A folder with these files, which can import rowfuse. */
export function projectWith(files) {
  const project = folderWith(files);
  install(project.cwd, "rowfuse", "@types");
  return project;
}

/** What a program printed as JSON. It must have ended well, and printed no warning. */
export function jsonFrom({ status, stdout, stderr }) {
  if (status !== 0 || stderr !== "") throw new Error(`It exited with ${status}, and printed: ${stderr}`);
  return JSON.parse(stdout);
}
