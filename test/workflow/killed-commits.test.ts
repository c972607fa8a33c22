import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as library from "rowfuse";
import { expect, test } from "vitest";
import { ROOT, shell } from "../src/command.ts";
import { folderWith } from "../support/folder.ts";

const { collect, csv, run, sequence, source, sqlite, t } = library;

const FLOW = `({ csv, dataFlow, rows, source, sqlite, t }) => {
  const one = source(rows([{ n: 1 }], { n: t.int() }));
  const files = ["a.csv", "out/b.csv"].map((path) => one.to(csv(path, { append: true })));
  return dataFlow("load", [one.to(sqlite("dw.db").table("t", { create: true })), ...files]);
}`;
const flow = new Function(`return ${FLOW}`)()(library);

/** Kills a run just before its database commits, or just after. */
async function killed(hasCommitted, task) {
  const folder = folderWith({
    "job.mjs": `import fs from "node:fs";
      import { syncBuiltinESMExports } from "node:module";
      const die = (path) => path.endsWith(".doubt") && process.kill(process.pid, "SIGKILL");
      if (${hasCommitted}) fs.promises.unlink = async (path) => die(path);
      syncBuiltinESMExports();
      const rowfuse = await import(${JSON.stringify(pathToFileURL(join(ROOT, "dist/index.js")))});
      const flow = (${FLOW})(rowfuse);
      await rowfuse.run(${task}, { fsync: false });`,
  });
  const { cwd, list, read } = folder;
  const preload = hasCommitted ? "" : `--require '${join(ROOT, "test/support/die-at.cjs")}'`;
  expect(await shell(cwd, `DIE_IN=intent DIE_AT=2 exec '${process.execPath}' ${preload} job.mjs`)).toMatchObject({
    status: null,
  });
  const state = async () => [
    (await collect(source(sqlite("dw.db").table("t", { n: t.int() })), { cwd })).length,
    ...["a.csv", "out/b.csv"].map((name) => read(name).split("\n").length - 2),
    list().filter((name) => /\.(tmp|commit|doubt)$/.test(name)),
  ];
  return { cwd, state };
}

test.each([
  [false, /If not, delete (\S+)\. /, 1],
  [true, /If they are there, delete (\S+)\. /, 2],
])(
  "without a checkpoint, the files wait to hear whether the table committed: %s",
  async (hasCommitted, cure, count) => {
    const { cwd, state } = await killed(hasCommitted, "flow");
    await run(sequence("other", []), { cwd });
    await expect(run(flow, { cwd })).rejects.toMatchObject({ code: "commit_in_doubt" });
    const error = await collect(source(csv("out/b.csv", { n: t.int() })), { cwd }).catch((error) => error);
    expect(error.reason).toMatch(/committing the table "t" in SQLite dw\.db\..*a\.csv, .*b\.csv\.$/);
    expect(existsSync(join(cwd, "a.csv"))).toBe(false);
    rmSync(cure.exec(error.hint)[1]);
    await run(flow, { cwd, fsync: false });
    expect(await state()).toEqual([count, count, count, []]);
  },
);

test.each([false, true])("with one, a run that does not resume asks the database: %s", async (hasCommitted) => {
  const { cwd, state } = await killed(hasCommitted, 'rowfuse.sequence("job", [flow])');
  const error = await run(sequence("job", [flow]), { cwd, fsync: false }).then(
    () => undefined,
    ({ code }) => code,
  );
  expect([error, await state()]).toEqual([hasCommitted ? "unfinished_run" : undefined, [1, 1, 1, []]]);
});
