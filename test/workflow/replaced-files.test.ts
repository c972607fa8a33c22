import { renameSync } from "node:fs";
import { join } from "node:path";
import {
  csv,
  dataFlow,
  deleteFile,
  emptyFolder,
  files,
  forEach,
  moveFile,
  moveFolder,
  renameFile,
  scriptTask,
  sequence,
  setAttributes,
  source,
  t,
} from "rowfuse";
import { expect, test } from "vitest";
import { folderWith } from "../support/folder.ts";
import { outcomeOf, recorder } from "./tasks.ts";

const N = { n: t.int() };
const load = (path, to = csv("all.csv", { append: true })) => dataFlow("load", [source(csv(path, N)).to(to)]);

function inbox() {
  const folder = folderWith({ "in/a.csv": "n\n1\n" });
  const start = (tasks, options = {}) =>
    outcomeOf(sequence("job", tasks), { cwd: folder.cwd, checkpoint: undefined, ...options });
  function replace() {
    folder.write("new.csv", "n\n2\n");
    renameSync(join(folder.cwd, "new.csv"), join(folder.cwd, "in/a.csv"));
  }
  return { ...folder, start, replace };
}

test.each([
  ["moved", load("in/a.csv"), moveFile("in/a.csv", "done/")],
  ["renamed", load("in/*.csv"), renameFile("./in/a.csv", "a.done")],
  ["deleted", forEach(csv("in/a.csv", N), () => []), deleteFile("in/a.csv")],
  ["moved with its folder", load("in/*.csv"), moveFolder("in", "done")],
  ["deleted with its folder's files", load("in/*.csv"), emptyFolder("in/")],
])("a file that is replaced after it was read is not %s", async (_, read, remove) => {
  const folder = inbox();
  const { error } = await folder.start([read, scriptTask("deliver", folder.replace), remove], { checkpoint: false });
  expect(error).toMatchObject({ code: "file_changed", file: join(folder.cwd, "in/a.csv") });
  expect(folder.read("in/a.csv")).toBe("n\n2\n");
});

test.each([
  [{ restart: true }, "n\n1\n2\n"],
  [{ resume: true, fixed: true }, "n\n1\n"],
])("a resumed run notices too, until it is given %j", async (cure, loaded) => {
  const { start, replace, read } = inbox();
  const stop = recorder().failing("stop", 1);
  const tasks = [forEach(files("in/*.csv"), (file) => [load(file.path), stop, moveFile(file.path, "done/")])];
  await start(tasks);
  replace();
  expect((await start(tasks, { resume: true, fixed: true })).error.code).toBe("file_changed");
  expect((await start(tasks, { resume: true })).error.code).toBe("file_changed");
  expect([(await start(tasks, cure)).error, read("all.csv"), read("done/a.csv")]).toEqual([
    undefined,
    loaded,
    "n\n2\n",
  ]);
});

test("a file that is replaced between two loads has not been loaded by both", async () => {
  const { start, replace } = inbox();
  const tasks = [load("in/a.csv"), load("in/a.csv", csv("other.csv")).named("other"), deleteFile("in/a.csv")];
  const onEvent = ({ type, task }) => type === "start" && task === "job/other" && replace();
  expect((await start(tasks, { onEvent })).error.code).toBe("file_changed");
});

test("a file that the run itself has written, protected or loaded afresh is moved", async () => {
  for (const between of [
    () => [load("all.csv", csv("in/a.csv", { append: true }))],
    () => [setAttributes("in/a.csv", { readOnly: true })],
    (replace) => [scriptTask("make", replace), load("in/a.csv")],
  ]) {
    const { start, replace, list } = inbox();
    const { error } = await start([load("in/a.csv"), ...between(replace), moveFile("in/a.csv", "done/")]);
    expect([error, list()]).toEqual([undefined, ["all.csv", "done", "done/a.csv", "in"]]);
  }
});
