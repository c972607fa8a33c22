import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { expr, forEach, parallel, param, range, scriptTask, sequence, t, workflow } from "rowfuse";
import { describe, expect, test } from "vitest";
import { crowd, endless, expectRefusal, outcomeOf, recorder } from "./tasks.ts";

describe("constraints", () => {
  const link = fc.record({
    from: fc.nat(),
    on: fc.constantFrom("success", "failure", "completion"),
    mode: fc.constantFrom(undefined, "when", "orWhen"),
    holds: fc.boolean(),
  });
  const shape = fc.array(
    fc.record({
      kind: fc.constantFrom("works", "works", "fails", "disabled"),
      isAny: fc.boolean(),
      pause: fc.nat(2),
      links: fc.array(link, { maxLength: 3 }),
    }),
    { maxLength: 9 },
  );

  /** SSIS's rules, for tasks that only wait for earlier ones. */
  function modelled(specs) {
    const ends = [];
    for (const [index, { kind, isAny, links }] of specs.entries()) {
      const met = (index === 0 ? [] : links).map(({ from, on, mode, holds }) => {
        const end = ends[from % index];
        const isRight = on === "completion" || (on === "failure") === (end === "fails");
        return (
          end !== "skipped" && (mode === "when" ? isRight && holds : mode === "orWhen" ? isRight || holds : isRight)
        );
      });
      ends.push(met.length === 0 || (isAny ? met.includes(true) : !met.includes(false)) ? kind : "skipped");
    }
    return ends;
  }

  test("random graphs run the tasks that a model of the rules does, once each and in order", async () => {
    const property = fc.asyncProperty(shape, async (specs) => {
      const [started, ended, tasks] = [[], new Set(), []];
      const ends = modelled(specs);
      for (const [index, { kind, isAny, pause, links: given }] of specs.entries()) {
        const links = (index === 0 ? [] : given).map(({ from, on, mode, holds }) => {
          const condition = from % 2 ? () => holds : expr(String(holds));
          return { task: tasks[from % index], on, ...(mode && { [mode]: condition }) };
        });
        const task = scriptTask(String(index), async () => {
          const awaited = links.map(({ task }) => Number(task.name)).filter((earlier) => ends[earlier] !== "disabled");
          started.push(isAny || awaited.every((earlier) => ended.has(earlier)) ? index : "too soon");
          await setTimeout(pause);
          ended.add(index);
          if (kind === "fails") throw new Error("no");
        }).disabled(kind === "disabled");
        const linked = () => links.reduce((sofar, { task, ...options }) => sofar.after(task, options), task);
        tasks.push(isAny && links.length > 0 ? task.afterAny(links) : linked());
      }
      const { error } = await outcomeOf(tasks.toReversed());
      expect(started.toSorted()).toEqual(ends.flatMap((end, index) => (["works", "fails"].includes(end) ? index : [])));
      expect(error?.code).toBe(ends.includes("fails") ? "task_failed" : undefined);
    });
    await fc.assert(property, { seed: 7, numRuns: 200 });
  });

  test("afterAny does not wait for the other choices", async () => {
    const { ran, note } = recorder();
    const firstHasRun = () => expect.poll(() => ran).toContain("first");
    const slow = scriptTask("slow", async () => {
      await firstHasRun();
      throw new Error("late");
    }).mayFail();
    const quick = note("quick");
    await outcomeOf([slow, quick, note("first").afterAny([slow, quick]), note("last").after(slow, { on: "failure" })]);
    expect(ran).toEqual(["quick", "first", "last"]);
  });

  test("a condition reads what the earlier task gave", async () => {
    const { ran, note } = recorder();
    const count = scriptTask("count", { result: { n: t.int() } }, () => ({ n: 3 }));
    const { n } = count.result;
    await outcomeOf([
      count,
      note("callback").after(count, { using: { n }, when: ({ n }) => n === 3 }),
      note("variable").after(count, { using: { n }, when: expr("@[User::n] == 3") }),
      note("template").after(count, { on: "completion", when: expr`${n} > 3` }),
    ]);
    expect(ran).toEqual(["callback", "variable"]);
  });

  test.each([() => 1, () => null, () => JSON.parse("{")])(
    "a condition that gives no boolean fails its task: %s",
    async (when) => {
      const { ran, note } = recorder();
      const first = note("first");
      const { error } = await outcomeOf([first, note("second").after(first, { when })]);
      expect([ran, error.task]).toEqual([["first"], "job/second"]);
    },
  );

  test("a cycle, and a link out of the container, are compile errors", async () => {
    const [a, b] = ["a", "b"].map((name) => recorder().note(name));
    await expectRefusal([a.after(b), b.after(a)], "cycle", '"a" after "b" after "a"');
    await expectRefusal([a.after(a)], "cycle");
    await expectRefusal([sequence("s", [a.after(b), b])], "cycle", "In a sequence");
    await expectRefusal([sequence("s", [a]), b.after(a)], "unknown_task");
    await expectRefusal([a.retry(1), a.retry(2), b.after(a)], "unknown_task", "twice");
  });
});

describe("a sequence", () => {
  test("stops at a failure, but for the tasks that wait for one", async () => {
    const { ran, note, failing } = recorder();
    const b = failing("b");
    const { error, report } = await outcomeOf(
      sequence("s", [note("a"), b, note("c"), note("d").after(b, { on: "failure" }), note("e")]),
    );
    expect(ran).toEqual(["a", "b", "d"]);
    expect(error).toMatchObject({ name: "RunError", code: "task_failed", task: "s/b", reason: "Error: b broke" });
    expect(report.tasks.map(({ succeeded, failed, skipped }) => `${succeeded}${failed}${skipped}`)).toEqual([
      "010",
      "100",
      "010",
      "001",
      "100",
      "001",
    ]);
  });

  test("goes on past tasks that are off, were not needed or may fail", async () => {
    const { ran, note, failing } = recorder();
    const [a, dry] = [note("a"), param("dry", t.boolean())];
    const tasks = [
      a,
      note("b").after(a, { on: "failure" }),
      note("c").when(() => false),
      parallel("d", [note("e")]).disabled(dry),
      failing("f").mayFail(),
      a.named("again"),
    ];
    const { error } = await outcomeOf(sequence("s", tasks), { params: { dry: true } });
    expect([ran, error]).toEqual([["a", "f", "a"], undefined]);
  });
});

describe("tasks at once", () => {
  test.each([
    ["the workflow's limit", (tasks) => workflow("w", tasks, { concurrency: 3 }), {}, 3],
    ["the run's limit", (tasks) => workflow("w", tasks, { concurrency: 3 }), { concurrency: 2 }, 2],
    [
      "a limit over inner containers",
      (tasks) => workflow("w", [parallel("a", tasks), parallel("b", tasks)], { concurrency: 1 }),
      {},
      1,
    ],
    ["a loop's own, past the default", ([join]) => forEach(range(1, 80), () => join, { parallel: 80 }), {}, 80],
    ["one in a plain loop", ([join]) => forEach(range(1, 3), () => join), {}, 1],
  ])("are as many as %s", async (_, build, options, most) => {
    const { counts, join } = crowd(most);
    await outcomeOf(build(Array(6).fill(join)), options);
    expect(counts.most).toBe(most);
  });
});

describe("errors", () => {
  test("count against every container, so a failure path rescues nothing", async () => {
    const { ran, note, failing } = recorder();
    const inner = parallel("inner", [failing("a"), failing("b")], { maxErrors: 3 });
    const tasks = [inner, note("next").after(inner)];
    expect((await outcomeOf(workflow("w", tasks, { maxErrors: 2 }))).error.task).toBe("w/inner/a");
    expect((await outcomeOf(workflow("w", tasks, { maxErrors: 3 }))).report).toMatchObject({ errors: 2 });
    expect(ran).toEqual(["a", "b", "next", "a", "b", "next"]);
  });

  test("stop a loop when they reach its limit", async () => {
    const { ran, failing } = recorder();
    await outcomeOf(forEach(range(1, 9), () => failing("a"), { maxErrors: 3 }));
    expect(ran).toHaveLength(3);
  });

  test("stop at a task that may fail, whose failure path still runs", async () => {
    const { ran, note, failing } = recorder();
    const risky = sequence("risky", [failing("a")]).mayFail();
    const { error } = await outcomeOf([risky, note("why", risky.error).after(risky, { on: "failure" })]);
    expect([error, ran]).toEqual([undefined, ["a", expect.stringMatching(/a broke\n {2}task: job\/risky\/a/)]]);
  });
});

describe("retries and timeouts", () => {
  test("waits grow up to their limit, and only the last failure is an error", async () => {
    const { ran, failing } = recorder();
    const { error, events } = await outcomeOf([failing("a").retry(4, { delay: 2, factor: 3, maxDelay: "20ms" })]);
    const told = events.filter(({ type }) => !["start", "end"].includes(type));
    expect([ran.length, error.code]).toEqual([5, "task_failed"]);
    expect(told.map(({ type, message }) => /in (.*) s\.$/.exec(message)?.[1] ?? type).join(" ")).toBe(
      "warning 0.002 warning 0.006 warning 0.018 warning 0.02 error",
    );
  });

  test("a container goes on from the task that failed", async () => {
    const { ran, note, failing } = recorder();
    const b = failing("b", 2);
    const tasks = [note("a"), b, note("mend").after(b, { on: "failure" }), note("c")];
    const { error, report } = await outcomeOf([sequence("s", tasks).retry(2, { delay: 0 })]);
    expect([error, report.errors, ran.join(" ")]).toEqual([undefined, 0, "a b mend b mend b c"]);
  });

  test("each attempt has its own timeout, which does not count the wait for a turn", async () => {
    const { ran, note } = recorder();
    const tasks = [endless("a").timeout("100ms").retry(1, { delay: 0 }), note("b").timeout("90ms")];
    const { error, report } = await outcomeOf(tasks, { concurrency: 1 });
    expect([error.code, report.warnings, report.errors, ran]).toEqual(["timeout", 1, 1, ["b"]]);
  });

  test("a container's timeout stops its tasks, even one that does not listen", async () => {
    const { ran, note } = recorder();
    const deaf = scriptTask("deaf", () => new Promise(() => {}));
    const slow = parallel("slow", [deaf, note("inner").after(deaf, { on: "completion" })], {
      maxErrors: Infinity,
    }).timeout(10);
    const { error } = await outcomeOf([slow, note("outer").after(slow, { on: "failure" })]);
    expect([error.code, error.task, ran]).toEqual(["timeout", "job/slow", ["outer"]]);
  });

  test("bad settings are refused before any task starts", async () => {
    const task = recorder().note("a");
    for (const bad of [
      task.timeout("5"),
      task.timeout(undefined),
      task.timeout("999h"),
      task.retry(-1),
      task.retry(1, { factor: 0 }),
    ]) {
      await expectRefusal([task, bad], "invalid_option");
    }
  });
});

test("cancelling runs no failure path, handler or retry", async () => {
  const { ran, note } = recorder();
  const controller = new AbortController();
  const slow = endless("slow").retry(3).onEnd(note("end"));
  const tasks = [
    slow,
    scriptTask("stop", () => setTimeout(5).then(() => controller.abort())),
    note("after").after(slow, { on: "completion" }),
  ];
  const { error, events } = await outcomeOf(workflow("w", tasks).onError(note("error")), { signal: controller.signal });
  expect([error.name, ran, events.at(-1).outcome]).toEqual(["CancelledError", [], "cancelled"]);
});

test("a condition is not tested once another constraint has failed", async () => {
  const { ran, note } = recorder();
  const [broken, fine] = [
    scriptTask("broken", { result: { n: t.int() } }, () => JSON.parse("{")).mayFail(),
    note("fine"),
  ];
  const { error } = await outcomeOf([
    broken,
    fine,
    note("never").after([broken, fine], { when: expr`${broken.result.n} > 0` }),
  ]);
  expect([error, ran]).toEqual([undefined, ["fine"]]);
});

test("a chain of thousands runs in whatever order it is listed", async () => {
  const { ran, note } = recorder();
  const chain = [note("0")];
  while (chain.length < 2000) chain.unshift(note(String(chain.length)).after(chain[0]));
  expect((await outcomeOf(chain)).error).toBeUndefined();
  expect(ran).toEqual(chain.map(({ name }) => name).reverse());
});

test.each([
  [2, undefined, 0],
  [1, "job/p/a", 1],
])(
  "of a container that may be retried, only the last attempt's errors count (%i failures)",
  async (failures, task, errors) => {
    const { note, failing } = recorder();
    const tasks = [failing("a", 1), failures === 2 ? failing("b", 1) : note("b")];
    const { error, report } = await outcomeOf([
      parallel("p", tasks, { maxErrors: param("most", t.int(), { default: 2 }) }).retry(1, { delay: 0 }),
    ]);
    expect([error?.task, report.errors]).toEqual([task, errors]);
  },
);
