// Replaces the checkpoint of a run that did not finish, unless that would forget what must not be done twice.
import { RunError } from "../../../dsl/errors.js";
import { listed } from "../../../dsl/wording.js";
import type { Footprints } from "../footprints.js";
import type { Order } from "../races.js";
import { placeOf } from "../touches.js";
import { Scope } from "../values/scope.js";
import { adoptMarks, clearMarks, type Inquiry, scopeAt, tookPlace } from "./doubts.js";
import { effectsIn } from "./effects.js";
import { apply, type Entry, type Header } from "./format.js";
import { type Key, namesIn, Progress } from "./progress.js";
import { type ClearsFirst, type Deed, repeatsAmong } from "./repeats.js";

export interface NewStart extends Inquiry {
  /** Whether the user has asked for it, whatever it repeats. */
  readonly restarts: boolean;
  readonly footprints: Footprints;
  readonly order: Order;
}

export async function startAgain(
  earlier: { header: Header; entries: readonly Entry[] },
  header: Header,
  given: NewStart,
) {
  const { root, checkpoint } = given;
  // The earlier run's values are needed to reach its databases, and must not get into this one.
  const start = { ...given, root: new Scope(root.inputs, { ...root.place, progress: new Progress() }) };
  const deeds = await deedsAmong(earlier.entries, start);
  const repeats = start.restarts ? [] : await repeatsAmong(deeds, clearsFirstIn(start));
  if (repeats.length > 0) {
    const pathOf = (task: Key) => [earlier.header.workflow, ...namesIn(task)].join("/");
    const done = listed(repeats.map(({ task, words }) => `${pathOf(task)} ${words}`));
    throw new RunError({
      code: "unfinished_run",
      reason: `An earlier run did not finish, and starting again could repeat what it did: ${done}.`,
      hint: "To go on from where it stopped, add --resume or { resume: true }. To start again all the same, add --restart or { restart: true }.",
      file: checkpoint.name,
    });
  }
  await checkpoint.start(header, []);
  await clearMarks(start, earlier.header.execution.id);
  checkpoint.marked.clear();
}

/** Asking about a commit also finishes its files, or calls them off. */
async function deedsAmong(entries: readonly Entry[], inquiry: Inquiry): Promise<Deed[]> {
  const confirmed = new Set(entries.map(({ confirms }) => confirms));
  const deeds = new Map<string | number, Deed>();
  let count = 0;
  for (const entry of entries) {
    const { task, commit, outcome } = entry;
    const isOpen = commit !== undefined && !confirmed.has(commit.id);
    const answer = isOpen ? await tookPlace(task as Key, commit, inquiry).catch(() => undefined) : true;
    if (commit !== undefined) adoptMarks(commit, inquiry);
    if (answer === false) continue;
    apply(entry, inquiry.root.place.progress);
    for (const { task, effects } of effectsIn(entry)) {
      // A transaction that failed has been rolled back.
      const left = outcome === "failed" ? effects.filter(({ database }) => database === undefined) : effects;
      // Once a task has succeeded, that says more than what was noted on the way.
      if (outcome === "succeeded") deeds.delete(JSON.stringify(task));
      const isLoose = entry.task !== undefined && outcome === undefined;
      deeds.set(isLoose ? JSON.stringify(task) : count++, { task, effects: left, isSure: answer === true && !isLoose });
    }
  }
  return [...deeds.values()];
}

function clearsFirstIn({ root, services, footprints, order }: NewStart): ClearsFirst {
  return async (clearer, adder, place) => {
    const parting = clearer.findIndex((name, index) => name !== adder[index]);
    // A pass that the other task is not in may not come again.
    if (parting >= 0 && clearer.slice(parting).some((name) => typeof name === "number")) return false;
    try {
      const [first, second] = [clearer, adder].map((key) => scopeAt(root, key));
      if (first === undefined || second === undefined || !order.isSureBefore(first.place.plan, second.place.plan))
        return false;
      const touches = await footprints.foresee(services, first);
      return touches.some(
        (touch) => (touch.does === "replaces" || touch.does === "empties") && placeOf(touch) === place,
      );
    } catch {
      // The workflow has changed so much that the earlier run's values do not fit it.
      return false;
    }
  };
}
