// Every real package is imported, and what is written is checked as a user's own code would be.
import { mkdirSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, it } from "vitest";
import { ROOT, rowfuse, shell } from "../src/command.ts";
import { folderWith } from "../support/folder.js";
import { sharedPath } from "./shared-data.ts";

/** Those with no script or third-party part that leave something to finish. docs/importing.md says why. */
const UNFINISHED = [
  "ConfigTables",
  "DataMining",
  "DataProfiling",
  "InitialLoad",
  "MSMQSender",
  "MergeLoad",
  "StgOrderProvenance",
  "WMIDataReader",
  "control_import",
];

it("imports all 98 as strict TypeScript, and leaves only what it is known to", async () => {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    noUnusedLocals: true,
    module: "nodenext",
    target: "es2023",
    skipLibCheck: true,
  };
  const { cwd } = folderWith({
    "package.json": '{ "type": "module" }',
    "tsconfig.json": JSON.stringify({ compilerOptions }),
  });
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/rowfuse"));
  symlinkSync(join(ROOT, "node_modules/@types"), join(cwd, "node_modules/@types"));

  const { status, stdout } = await rowfuse(cwd, `import '${sharedPath("../ssis/packages")}' --out etl --json`);
  const { totals, packages } = JSON.parse(stdout);
  expect(status).toBe(3);
  expect(totals).toMatchObject({ packages: 98, unreadable: 0, invalid: 0 });
  const stock = packages.filter(({ items }) => items.every(({ kind }) => kind !== "script" && kind !== "third-party"));
  expect(stock).toHaveLength(66);
  expect(
    stock
      .filter(({ items }) => items.length > 0)
      .map((each) => basename(each.package, ".dtsx"))
      .sort(),
  ).toEqual(UNFINISHED);
  expect(await shell(cwd, `'${ROOT}/node_modules/.bin/tsc' -p .`)).toEqual({ status: 0, stdout: "", stderr: "" });
});
