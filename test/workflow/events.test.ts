import { computed, expr, forEach, scriptTask, sequence, t, text, workflow } from "rowfuse";
import { expect, test } from "vitest";
import { expectRefusal, outcomeOf, recorder } from "./tasks.ts";

test("errors and warnings climb to every level, innermost first, and starts and ends only if asked", async () => {
  const { ran, note } = recorder();
  const heard = (level, what) => (event) =>
    note("hear", text`${level} ${what} ${event.task} ${event.code}${event.outcome}`);
  const watched = (task, level, options) =>
    task
      .onStart(heard(level, "start"), options)
      .onWarning(heard(level, "warning"))
      .onError(heard(level, "error"))
      .onEnd(heard(level, "end"), options);
  const work = scriptTask("work", (_, { warn }) => {
    warn("careful");
    throw new Error("no");
  });
  await outcomeOf(watched(workflow("job", [watched(sequence("box", [watched(work, 3)]), 2, { nested: true })]), 1));
  expect(ran).toEqual([
    "1 start job ",
    "2 start box ",
    "3 start work ",
    "2 start work ",
    ...[3, 2, 1].map((level) => `${level} warning work warning`),
    ...[3, 2, 1].map((level) => `${level} error work task_failed`),
    "3 end work failed",
    "2 end work failed",
    "2 end box failed",
    "1 end job failed",
  ]);
});

test("above a task that may fail, and while it can be retried, an error is a warning", async () => {
  const { ran, note, failing } = recorder();
  const risky = failing("a").retry(1, { delay: 0 }).onError(note("own error")).mayFail();
  await outcomeOf(workflow("job", [risky]).onError(note("error")).onWarning(note("warning")));
  expect(ran).toEqual(["a", "warning", "a", "own error", "warning"]);
});

test("a handler sees its task's item and results, and SSIS's names for the event", async () => {
  const { ran, note, failing } = recorder();
  const count = scriptTask("count", { result: { n: t.int() } }, () => ({ n: 7 }));
  const described = computed(t.string(), expr('@[System::SourceName] + ": " + @[System::ErrorDescription]'));
  await outcomeOf(
    forEach(["x"], (item) => [count.onEnd(note("end", text`${item}${count.result.n}`)), failing("a")]).onError(
      note("error", described),
    ),
  );
  expect(ran).toEqual(["x7", "a", expect.stringMatching(/^a: Error: a broke/)]);
  await expectRefusal([note("outside", described)], "unknown_variable", "only in a handler");
  await expectRefusal([count.onStart(note("early", count.result.n))], "unordered_read");
});

test("a handler that fails sets off no handler above it, and fails its task", async () => {
  const { ran, note, failing } = recorder();
  const { error } = await outcomeOf(workflow("job", [note("work").onStart(failing("start"))]).onError(note("error")));
  expect([ran, error.task]).toEqual([["start"], "job/work/on start: start"]);
  const late = await outcomeOf(workflow("job", []).onEnd(failing("end")));
  expect(late.error.reason).toBe("Error: end broke");
});

test("events tell each task's way, with its pass", async () => {
  const { events } = await outcomeOf(
    forEach(["a"], () => scriptTask("say", (_, { log }) => log("hello"))).named("loop"),
  );
  expect(events.map(({ time, milliseconds, ...event }) => event)).toEqual([
    { type: "start", task: "loop" },
    { type: "start", task: "loop[0]/say" },
    { type: "message", task: "loop[0]/say", message: "hello" },
    { type: "end", task: "loop[0]/say", outcome: "succeeded" },
    { type: "end", task: "loop", outcome: "succeeded" },
  ]);
});

test("a listener that throws stops the run with its error", async () => {
  const { ran, note } = recorder();
  const { error } = await outcomeOf([note("a")], { onEvent: () => JSON.parse("{") });
  expect([error.code, error.cause.name, ran]).toEqual(["callback_error", "SyntaxError", []]);
});
