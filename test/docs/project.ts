import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT, shell } from "../src/command.js";
import { folderWith } from "../support/folder.js";

const TYPE_CHECK = "--strict --skipLibCheck --target es2023 --lib es2023 --module nodenext --types node --pretty false";

/** A project that has the built package installed, and a copy of the examples. */
export function projectWith(files) {
  const project = folderWith({ "package.json": '{ "type": "module" }', ...files });
  mkdirSync(join(project.cwd, "node_modules"));
  symlinkSync(ROOT, join(project.cwd, "node_modules/rowfuse"));
  for (const name of ["node_modules/@types", "node_modules/arquero"])
    symlinkSync(join(ROOT, name), join(project.cwd, name));
  cpSync(join(ROOT, "examples"), join(project.cwd, "examples"), { recursive: true });
  return project;
}

/** Runs tsc once, in such a project, over these files and any of the examples. */
export function typeCheck(files, examples = []) {
  const names = [...Object.keys(files), ...examples].join(" ");
  return shell(projectWith(files).cwd, `node_modules/rowfuse/node_modules/.bin/tsc --noEmit ${TYPE_CHECK} ${names}`);
}
