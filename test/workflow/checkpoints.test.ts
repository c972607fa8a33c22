import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import {
  cache,
  childWorkflow,
  csv,
  dataFlow,
  expr,
  files,
  forEach,
  forLoop,
  moveFile,
  parallel,
  param,
  range,
  recordset,
  rows,
  scriptTask,
  sequence,
  source,
  system,
  t,
  text,
  variable,
  workflow,
} from "rowfuse";
import { describe, expect, test } from "vitest";
import { COLUMNS, ROWS } from "../runtime/typed-rows.ts";
import { folderWith } from "../support/folder.ts";
import { endless, outcomeOf, recorder } from "./tasks.ts";

const N = { n: t.int() };

function resumable(files = {}) {
  const folder = folderWith(files);
  const resume = (tasks, options = {}) =>
    outcomeOf(tasks, { cwd: folder.cwd, checkpoint: undefined, resume: true, ...options });
  return { ...folder, ...recorder(), resume };
}

test("random workflows that fail or are cancelled at random, and are resumed, do each thing once", async () => {
  const { tree } = fc.letrec((self) => ({
    tree: fc.oneof(
      { maxDepth: 3, depthSize: "large" },
      fc.constantFrom({ kind: "work" }, { kind: "count" }, { kind: "if" }),
      fc.record({
        kind: fc.constantFrom("sequence", "parallel", "each", "parallelEach", "while"),
        inner: fc.array(self("tree"), { minLength: 1, maxLength: 3 }),
      }),
    ),
  }));
  const property = fc.asyncProperty(
    fc.array(tree, { minLength: 1, maxLength: 3 }),
    fc.array(fc.nat(40), { maxLength: 8 }),
    async (trees, stops) => {
      const { resume, list } = resumable();
      const total = variable("total", t.int(), { initial: 0 });
      let [done, calls, stopAt, controller] = [[], 0, [], undefined];
      const work = (label) =>
        scriptTask("work", { using: { label } }, ({ label }) => {
          const stops = stopAt.includes(calls++);
          if (stops && calls % 2) controller.abort();
          if (stops) throw new Error("stopped");
          // A cancelled script's work is not waited for, so it does none.
          if (!controller.signal.aborted) done.push(label);
        });
      function build({ kind, inner }, label) {
        const all = (label) => inner.map((spec, index) => build(spec, text`${label}.${index}`));
        const own = variable("own", t.int(), { initial: 0 });
        const step = own.set(expr`${own} + 1`);
        if (kind === "work") return work(label);
        if (kind === "count") return total.set(expr`${total} + 1`);
        // Its condition is false by the time that it could be tested again.
        if (kind === "if")
          return sequence(
            "if",
            [
              work(text`${label} never`).when(expr`${own} == 1`),
              sequence("then", [step, work(label)]).when(expr`${own} == 0`),
            ],
            { variables: [own] },
          );
        if (kind === "while")
          return forLoop({ variables: [own], init: own.set(5), while: expr`${own} < 7`, next: step }, () =>
            all(text`${label}[${own}]`),
          );
        if (kind === "sequence" || kind === "parallel") return { sequence, parallel }[kind](kind, all(label));
        return forEach(["x", "y"], (item) => all(text`${label}[${item}]`), { parallel: kind === "parallelEach" });
      }
      const job = workflow(
        "job",
        trees.map((spec, index) => build(spec, text`${index}`)),
        { variables: [total] },
      );
      async function finish() {
        for (;;) {
          controller = new AbortController();
          const { error, report } = await resume(job, { signal: controller.signal, concurrency: 1 });
          if (error === undefined) return [done.toSorted(), report.value(total)];
          expect(error.reason).toMatch(/stopped|cancelled/);
        }
      }
      const uninterrupted = await finish();
      [done, calls, stopAt] = [[], 0, stops];
      expect(await finish()).toEqual(uninterrupted);
      expect(list()).toEqual([]);
    },
  );
  await fc.assert(property, { seed: 11, numRuns: 60 });
});

test("values of every type come back, in variables, results, recordsets and items", async () => {
  const { ran, note, failing, resume } = resumable();
  const build = (kept) => {
    const variables = Object.entries(COLUMNS).map(([name, type]) => variable(name, type.nullable()));
    const give = scriptTask("give", { result: COLUMNS }, () => ROWS[1]);
    const sets = variables.map((each) => each.set(ROWS[0][each.source.name]));
    const loop = forEach(kept, (row, index) => [
      failing("stop", ran.length === 0 ? 1 : 0).when(expr`${index} == 1`),
      note("see", [row, variables, give.result, system.startTime]),
    ]);
    return sequence("job", [dataFlow("fill", [source(rows(ROWS, COLUMNS)).to(kept)]), give, ...sets, loop], {
      variables,
    });
  };
  const [before, after] = [recordset(COLUMNS), recordset(COLUMNS)];
  await resume(build(before));
  const { report } = await resume(build(after));
  const seen = ran.filter(Array.isArray);
  expect([report.resumed, report.tasks[1].restored]).toEqual([true, 1]);
  expect(seen).toEqual(before.rows.map((row) => [row, ...seen[0].slice(1)]));
  expect(after.rows).toEqual(before.rows);
});

describe("a loop over files", () => {
  const three = { "in/a.csv": "n\n1\n", "in/b.csv": "n\nx\n", "in/c.csv": "n\n3\n" };
  const loop = (options) =>
    forEach(
      files("in/*.csv"),
      (file) => dataFlow("add", [source(csv(file.path, N)).to(csv("all.csv", { append: true }))]),
      options,
    );

  test.each([
    ["mended", ({ write }) => write("in/b.csv", "n\n2\n"), {}, "n\n1\n2\n3\n"],
    ["taken away", ({ cwd }) => rmSync(join(cwd, "in/b.csv")), {}, "n\n1\n3\n"],
    [
      "mended after the loop went on",
      ({ write }) => write("in/b.csv", "n\n2\n"),
      { maxErrors: Infinity },
      "n\n1\n3\n2\n",
    ],
  ])("loads each once when the bad one is %s", async (_, cure, options, expected) => {
    const folder = resumable(three);
    expect((await folder.resume([loop(options)], { resume: false })).error.file).toBe("in/b.csv");
    cure(folder);
    folder.write("in/0 is for the next run.csv", "n\n9\n");
    expect((await folder.resume([loop(options)])).error).toBeUndefined();
    expect(folder.read("all.csv")).toBe(expected);
  });
});

test("a failure path runs again with its failure, and a failure that was accepted is not tried again", async () => {
  const { ran, note, failing, resume } = resumable();
  const [risky, needed, isBad] = [
    failing("risky").mayFail(),
    failing("needed", 2),
    variable("isBad", t.boolean(), { initial: false }),
  ];
  const alert = sequence("alert", [note("mail"), isBad.set(true)]).after(needed, { on: "failure" });
  const job = sequence(
    "job",
    [risky, note("instead").after(risky, { on: "failure" }), needed, alert, note("see", isBad)],
    { variables: [isBad] },
  );
  for (let runs = 0; runs < 3; runs++) await resume(job);
  expect(ran).toEqual(["risky", "instead", "needed", "mail", "needed", "mail", "needed", false]);
});

test("errors that were within a limit still count after a resume", async () => {
  const { ran, failing, resume } = resumable();
  const job = workflow("job", [failing("a"), failing("b")], { maxErrors: 2, concurrency: 1 });
  await resume(job);
  expect((await resume(job)).error).toBeDefined();
  expect(ran.filter((name) => name === "b")).toHaveLength(2);
});

test("what no checkpoint holds is made again: a secret, and a cache in memory", async () => {
  const { ran, note, failing, resume, read } = resumable();
  const stop = failing("stop", 1);
  const build = () => {
    const names = cache({ n: t.int(), name: t.string() }, { on: "n" });
    const signIn = scriptTask("sign in", { result: { token: t.string() } }, () => ({
      token: `token ${ran.push("sign in")}`,
    })).sensitive();
    const fill = dataFlow("fill", [source(rows([{ n: 1, name: "one" }], { ...N, name: t.string() })).to(names)]);
    const use = dataFlow("use", [
      source(rows([{ n: 1 }], N))
        .lookup(names, { on: "n", add: "name" })
        .to(csv("out.csv")),
    ]);
    return sequence("job", [
      sequence("set up", [note("once"), signIn, fill]),
      stop,
      note("see", signIn.result.token),
      use,
    ]);
  };
  await resume(build());
  expect(read(".job.checkpoint")).not.toContain("token 2");
  await resume(build());
  expect([ran, read("out.csv")]).toEqual([
    ["once", "sign in", "stop", "sign in", "stop", "token 4"],
    "n,name\n1,one\n",
  ]);
});

describe("a checkpoint is refused", () => {
  const [size, password] = [
    param("size", t.int(), { default: 1 }),
    param("password", t.string(), { default: "one", sensitive: true }),
  ];

  test.each([
    ["a parameter", { params: { size: 2 } }, 1, "The value of size"],
    ["a value that a task uses", {}, 2, "The workflow"],
  ])("if %s has changed, unless that is a fix", async (_, options, value, words) => {
    const { ran, note, failing, resume } = resumable();
    const stop = failing("stop", 1);
    const build = (value) => sequence("job", [note("first"), stop, note("see", [size, value])]);
    await resume(build(1));
    expect((await resume(build(value), options)).error).toMatchObject({
      code: "checkpoint_mismatch",
      reason: expect.stringContaining(words),
    });
    expect((await resume(build(value), { ...options, fixed: true })).error).toBeUndefined();
    expect(ran).toEqual(["first", "stop", "stop", [options.params?.size ?? 1, value]]);
  });

  test("not for a new password", async () => {
    const { note, failing, resume } = resumable();
    const job = sequence("job", [note("first"), failing("stop", 1), note("see", password)]);
    await resume(job);
    expect((await resume(job, { params: { password: "two" } })).report.resumed).toBe(true);
  });

  test("if a fix has renamed a finished task, or it is another workflow's", async () => {
    const { note, failing, resume } = resumable();
    await resume(sequence("job", [note("first"), failing("stop")]), { checkpoint: "state" });
    for (const [name, words] of [
      ["job", '"job/first"'],
      ["other", '"job"'],
    ]) {
      const { error } = await resume(sequence(name, [note("renamed")]), { checkpoint: "state", fixed: true });
      expect(error).toMatchObject({ code: "checkpoint_mismatch", reason: expect.stringContaining(words) });
    }
  });

  test("while another run has it", async () => {
    const { resume, list } = resumable();
    const [controller, started] = [new AbortController(), new EventTarget()];
    const first = resume([endless("a")], {
      signal: controller.signal,
      onEvent: () => started.dispatchEvent(new Event("start")),
    });
    await new Promise((resolve) => started.addEventListener("start", resolve));
    for (const resumes of [true, false])
      expect((await resume([], { resume: resumes })).error.code).toBe("checkpoint_in_use");
    controller.abort();
    await first;
    expect(list()).toEqual([]);
  });

  test.each([
    ["is some other file", () => "id,name\n", false, "not a checkpoint"],
    ["has a later version", (text) => text.replace('"version":1', '"version":2'), true, "version 2"],
    ["is damaged", (text) => text.replace('{"task"', '{"ta'), true, "Line 2"],
  ])("if it %s, and is left as it is", async (_, change, resumes, words) => {
    const { note, failing, resume, read, write } = resumable();
    const job = sequence("job", [note("first"), failing("stop")]);
    await resume(job);
    const text = change(read(".job.checkpoint"));
    write(".job.checkpoint", text);
    expect((await resume(job, { resume: resumes })).error).toMatchObject({
      code: "invalid_checkpoint",
      reason: expect.stringContaining(words),
    });
    expect(read(".job.checkpoint")).toBe(text);
  });
});

test("a checkpoint that is cut short at any byte of its entries has those that are whole", async () => {
  const { ran, note, failing, resume, read, write } = resumable();
  const job = sequence("job", [note("a"), note("é"), failing("stop")]);
  await resume(job);
  const bytes = Buffer.from(read(".job.checkpoint"));
  for (let end = bytes.indexOf("\n") + 1; end <= bytes.length; end++) {
    write(".job.checkpoint", bytes.subarray(0, end));
    ran.length = 0;
    await resume(job);
    expect(ran).toEqual(["a", "é", "stop"].slice(String(bytes.subarray(0, end)).split("\n").length - 2));
  }
});

test("format version 1 is resumed", async () => {
  const { ran, note, resume } = resumable({
    ".golden.checkpoint": readFileSync(new URL("golden-v1.checkpoint", import.meta.url)),
  });
  const [total, kept] = [
    variable("total", t.decimal(9, 2), { initial: 0 }),
    recordset({ day: t.date(), note: t.string().nullable() }),
  ];
  const counted = source(rows([], { day: t.date(), note: t.string().nullable() })).rowCount();
  const loop = forEach(range(0, 0), (n) => [
    note("first", n),
    note("second", text`${n} ${total} ${counted.count} ${system.startTime}`),
  ]);
  const job = sequence(
    "golden",
    [dataFlow("fill", [counted.to(kept)]), total.set(0), note("never").when(() => true), loop],
    { variables: [total] },
  );
  expect((await resume(job, { fixed: true })).error).toBeUndefined();
  expect(ran).toEqual(["20 12.50 2 2024-03-01 10:00:00+01:00", 30, "30 12.50 2 2024-03-01 10:00:00+01:00"]);
  expect(JSON.stringify(kept.rows)).toBe('[{"day":"2024-02-29","note":""},{"day":"2024-03-01","note":null}]');
});

test("a task after a choice between a load and its fallback is done once", async () => {
  const { ran, note, failing, resume } = resumable();
  const load = failing("load", 1);
  const fallback = note("fallback").after(load, { on: "failure" });
  for (let runs = 0; runs < 2; runs++) await resume([load, fallback, note("publish").afterAny([load, fallback])]);
  expect(ran).toEqual(["load", "fallback", "publish", "load"]);
});

test("an end handler that failed runs again, and its task does not", async () => {
  const { ran, note, failing, resume } = resumable();
  const job = sequence("job", [note("work").onEnd(failing("own", 1)), note("next")]).onEnd(failing("outer", 2));
  const errors = [];
  for (let runs = 0; runs < 3; runs++) errors.push((await resume(job)).error?.reason);
  expect(errors).toEqual(["Error: own broke", "Error: outer broke", undefined]);
  expect(ran).toEqual(["work", "own", "outer", "own", "next", "outer", "outer"]);
});

test("a fix cannot give a finished task's name to a new one", async () => {
  const { ran, note, failing, resume } = resumable();
  const [old, stop] = [note("add", "old"), failing("stop", 1)];
  await resume(sequence("job", [old, stop]));
  expect((await resume(sequence("job", [note("add", "new"), old, stop]), { fixed: true })).error.code).toBe(
    "checkpoint_mismatch",
  );
  await resume(sequence("job", [note("add", "new").named("first"), old, stop]), { fixed: true });
  expect(ran).toEqual(["old", "stop", "new", "stop"]);
});

test("a file that a failure path has set aside is left out", async () => {
  const { note, resume, read } = resumable({ "in/a.csv": "n\nx\n", "in/b.csv": "n\n2\n" });
  const loop = forEach(files("in/*.csv"), (file) => {
    const add = dataFlow("add", [source(csv(file.path, N)).to(csv("all.csv", { append: true }))]);
    return [note("begin"), add, moveFile(file.path, "bad/").after(add, { on: "failure" })];
  });
  await resume([loop]);
  expect([(await resume([loop])).error, read("all.csv"), read("bad/a.csv")]).toEqual([undefined, "n\n2\n", "n\nx\n"]);
});

test("a short password that is also a folder's name does not keep a loop from resuming", async () => {
  const { ran, note, failing, resume } = resumable({ "etl/a": "", "etl/b": "" });
  const [password, stop] = [param("password", t.string(), { sensitive: true, default: "etl" }), failing("stop", 1)];
  const job = sequence("job", [
    note("use", password),
    forEach(files("etl/*"), (file) => [moveFile(file.path, "done/"), stop, note("see", file.name)]),
  ]);
  await resume(job);
  expect([(await resume(job)).error, ran]).toEqual([undefined, ["etl", "stop", "stop", "a", "stop", "b"]]);
});

test("items that hold passwords are read again, and must be the same but for those", async () => {
  const { ran, note, failing, resume, read, write } = resumable({
    "partners.csv": "name,password\na,primo\nb,dopo\n",
  });
  const [stop, secret] = [failing("stop", 1), param("secret", t.string(), { sensitive: true })];
  const child = workflow("child", [note("see", secret)]);
  const loop = forEach(csv("partners.csv", { name: t.string(), password: t.string() }), ({ password }, index) => [
    stop.when(expr`${index} == 1`),
    childWorkflow(child, { secret: password }),
  ]);
  await resume([loop]);
  expect(read(".job.checkpoint")).not.toMatch(/primo|dopo/);
  write("partners.csv", "name,password\nb,dopo\n");
  expect((await resume([loop])).error.code).toBe("not_restored");
  write("partners.csv", "name,password\na,primo\nb,terzo\n");
  expect([(await resume([loop])).error, ran]).toEqual([undefined, ["primo", "stop", "stop", "terzo"]]);
});
