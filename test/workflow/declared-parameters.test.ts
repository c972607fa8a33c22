import {
  childWorkflow,
  expr,
  forEach,
  forLoop,
  parallel,
  param,
  range,
  sequence,
  t,
  variable,
  workflow,
} from "rowfuse";
import { expect, test } from "vitest";
import { rowfuse } from "../src/command.js";
import { folderWith } from "../support/folder.js";
import { expectRefusal, outcomeOf, recorder } from "./tasks.js";

const asText = param("size", t.string(), { default: "large" });
const asNumber = param("size", t.int(), { default: 5 });

/** What the tasks that `build` gives have noted, when they run in order. */
async function noted(build, params = {}, parameters = []) {
  const { ran, note } = recorder();
  const tasks = build((value) => note("note", value));
  const { error } = await outcomeOf(workflow("job", [sequence("all", tasks)], { parameters }), { params });
  expect(error).toBeUndefined();
  return ran;
}

test("namesakes each have their own default and type", async () => {
  const family = (given) => (note) => [note(asText), childWorkflow(workflow("child", [note(asNumber)]), given)];
  expect(await noted(family({}))).toEqual(["large", 5]);
  expect(await noted(family({}), { size: "7" })).toEqual(["7", 7]);
  expect(await noted(family({ size: 1 }), { size: "small" })).toEqual(["small", 1]);
});

test("one child's argument need not fit another's parameter", async () => {
  const children = (note) => [
    childWorkflow(workflow("one", [note(asText)]), { size: "small" }),
    childWorkflow(workflow("other", [note(asNumber)]), { size: 1 }),
  ];
  expect(await noted(children)).toEqual(["small", 1]);
});

test("an argument reaches only the parameter that its workflow lists", async () => {
  const own = param("size", t.int(), { default: 9 });
  const family = (note) => {
    const grandchild = workflow("grandchild", [note(own)], { parameters: [own] });
    const child = workflow("child", [sequence("both", [note(asNumber), grandchild])], { parameters: [asNumber] });
    return [childWorkflow(child, { size: 1 }).when(expr`${asText} == "large"`).onEnd(note(asText))];
  };
  expect(await noted(family, {}, [asText])).toEqual([1, 9, "large"]);
});

test("a listed parameter that nothing uses can be set, must fit, and is not demanded", async () => {
  const idle = workflow("idle", [], { parameters: [param("count", t.int())] });
  expect(await noted((note) => [idle, childWorkflow(idle, { count: 1 }), note("done")])).toEqual(["done"]);
  expect(await noted((note) => [idle, note("done")], { count: 2 })).toEqual(["done"]);
  expect((await outcomeOf(idle, { params: { count: "many" } })).error).toMatchObject({ code: "invalid_parameter" });
  await expectRefusal([childWorkflow(idle, { count: "many" })], "invalid_parameter");
  await expectRefusal([childWorkflow(idle, { cuont: 1 })], "unknown_parameter", '"cuont"');
  expect(() => workflow("job", [], { parameters: ["count"] })).toThrow("what param() gives");
  expect(() => sequence("job", [], { parameters: [] })).toThrow("no option");
});

test("--help lists it, and a run with a checkpoint does without it", async () => {
  const { cwd } = folderWith({
    "job.ts": `import { param, t, workflow } from "rowfuse";
      export default workflow("job", [], { parameters: [param("count", t.int())] });`,
  });
  expect((await rowfuse(cwd, "run job.ts --help")).stdout).toMatch(/count +t.int.. +required/);
  expect(await rowfuse(cwd, "run job.ts")).toMatchObject({ status: 0 });
});

test("--help lists each way in which one name is declared, and keeps a secret of either", async () => {
  const { cwd } = folderWith({
    "job.ts": `import { childWorkflow, param, t, workflow } from "rowfuse";
      const own = (limit, sensitive) => [
        param("limit", t.int(), { default: limit }),
        param("key", t.string(), { default: "hunter2", sensitive }),
      ];
      const child = workflow("child", [], { parameters: own(2, true) });
      export default workflow("job", [childWorkflow(child)], { parameters: own(1, false) });`,
  });
  const { stdout } = await rowfuse(cwd, "run job.ts --help");
  expect(stdout).toMatch(
    /\nlimit +t.int.. +1 .*\nlimit +t.int.. +2 .*\nkey +t.string.. +\*{3} .*\n\nA value sets every/,
  );
});

test("empty containers succeed", async () => {
  const passes = variable("passes", t.int(), { initial: 0 });
  const counting = forLoop({ while: expr`${passes} < 2`, next: passes.set(expr`${passes} + 1`) }, () => []);
  const empty = [
    workflow("a", []),
    sequence("b", []).inTransaction(),
    parallel("c", []),
    forEach(range(1, 2), () => []),
  ];
  expect(await noted((note) => [...empty, sequence("d", [counting, note(passes)], { variables: [passes] })])).toEqual([
    2,
  ]);
});
