// Tasks that do nothing but say that they ran.
import { setTimeout } from "node:timers/promises";
import { run, scriptTask, workflow } from "rowfuse";
import { expect } from "vitest";

export const QUICK = { checkpoint: false, fsync: false };

export function recorder() {
  const ran = [];
  const note = (name, using = undefined) =>
    scriptTask(name, { using: { using } }, (values) => void ran.push(using === undefined ? name : values.using));
  /** It fails the first `times` times that it runs. */
  function failing(name, times = Infinity) {
    let left = times;
    return scriptTask(name, () => {
      ran.push(name);
      if (left-- > 0) throw new Error(`${name} broke`);
    });
  }
  return { ran, note, failing };
}

/** It ends only when it is stopped. */
export const endless = (name) => scriptTask(name, (_, { signal }) => setTimeout(3_600_000, undefined, { signal }));

/** A task that tells how many of its runs were at work at once. They wait until there are `least`, and then for more. */
export function crowd(least) {
  const counts = { now: 0, most: 0 };
  let gather = () => {};
  const gathered = new Promise<void>((resolve) => {
    gather = resolve;
  });
  const join = scriptTask("join", async () => {
    counts.most = Math.max(counts.most, ++counts.now);
    if (counts.now >= least) gather();
    await gathered;
    await setTimeout(20);
    counts.now--;
  });
  return { counts, join };
}

/** Runs a task, or a workflow of several, and gives its error if it has one, its report and its events. */
export async function outcomeOf(tasks, options = {}) {
  const events = [];
  const task = Array.isArray(tasks) ? workflow("job", tasks) : tasks;
  return run(task, { ...QUICK, onEvent: (event) => events.push(event), ...options }).then(
    (report) => ({ report, events }),
    (error) => ({ error, report: error.report, events }),
  );
}

export async function expectRefusal(tasks, code, words = "") {
  const { error, events } = await outcomeOf(tasks);
  expect(error).toMatchObject({ name: "CompileError", code, message: expect.stringContaining(words) });
  expect(events).toEqual([]);
}
