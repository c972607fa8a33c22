import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { EndpointSpec } from "../../dsl/endpoints/endpoint.js";
import { areFiles } from "../../dsl/workflow/loop-items.js";
import { PASS_INDEX } from "../../dsl/workflow/loops.js";
import { ignoreMissing } from "../commit/file-system.js";
import { allInOrder } from "../execution/step-errors.js";
import { recordPass, recordValues, restore } from "./checkpoint/recording.js";
import type { Row } from "./checkpoint/slots.js";
import type { Conditions } from "./conditions.js";
import { countOf } from "./limits.js";
import { itemsOf } from "./loop-items.js";
import { forget, keepRows } from "./memories.js";
import type { TaskPlan } from "./plan.js";
import type { TaskRun } from "./task-run.js";

const SET_ASIDE = "set aside";

/** It starts no more passes once it has failed. Those that have started go on to their ends. */
export async function runForEach(loop: TaskRun): Promise<void> {
  const { scope, job, conditions } = loop;
  const { action } = loop.plan as TaskPlan<"forEach">;
  const [source, parallel] = [action.items, scope.resolve(action.parallel)];
  const most = (conditions.limits[0] ?? job.defaultTurns).size;
  const width = typeof parallel === "boolean" ? (parallel ? most : 1) : countOf("parallel", parallel, 1);
  const { length, at, wereKept } = await itemsOf(loop);
  const lanes = Math.min(width, length);
  const inPass = {
    limits: conditions.limits.filter((limit) => limit !== job.defaultTurns || width <= limit.size),
    memoryShare: conditions.memoryShare / lanes,
  };

  /** A file that stopped the last run may have been taken away as the cure. */
  async function isGone(index: number, { path }: Row): Promise<boolean> {
    const pass = scope.place.progress.at(index);
    if (!areFiles(source) || !wereKept || (pass.hasBegun && !pass.claims.has(SET_ASIDE))) return false;
    const local = source.kind === "files" ? (path as string) : scope.inputs.paths.localOf(path as string);
    if (await stat(resolve(job.folder, local)).catch(ignoreMissing)) return false;
    loop.warn("missing_file", `${path} is gone since the loop began, so it is left out.`);
    return true;
  }

  let next = 0;
  async function runLane(): Promise<void> {
    while (next < length && !loop.hasFailed) {
      const [index, item] = [next, at(next++)];
      if (await isGone(index, item)) continue;
      await runPass(loop, index, item, inPass, areFiles(source) ? (item.name as string) : undefined);
    }
  }
  await allInOrder(Array.from({ length: lanes }, runLane));
}

export async function runForLoop(loop: TaskRun): Promise<void> {
  const { scope } = loop;
  const { progress } = scope.place;
  const action = (loop.plan as TaskPlan<"forLoop">).action;
  if (action.init !== undefined && !progress.at(0).hasBegun) {
    scope.assign(action.init, loop.changes);
    await recordValues(loop);
  }
  for (let index = 0; !loop.hasFailed; index++) {
    if (!progress.at(index).hasBegun && scope.resolve(action.while) !== true) return;
    await runPass(loop, index, {}, {});
  }
}

async function runPass(
  loop: TaskRun,
  index: number,
  item: Row,
  conditions: Partial<Conditions>,
  label?: string,
): Promise<void> {
  const {
    action,
    tasks: [plan],
  } = loop.plan;
  const pass = loop.scope.ofPass(index, { ...item, [PASS_INDEX]: index }, label);
  const { progress } = pass.place;
  const body = loop.inner(pass.ofTask(plan), conditions);
  if (progress.finished !== undefined) return restore(body, progress.finished);
  if (!progress.hasBegun) await renewMemories(body, loop.job.renewed.get(loop.plan) ?? []);
  // A body that never waits would keep timers and signals from being heard.
  await setImmediate();
  const { outcome, isSettled } = await loop.job.runTask(body);
  // Once a for loop has gone on, its variables no longer say what the pass was to do.
  const goesOn = action.kind === "forLoop" && !loop.hasFailed;
  if (goesOn && action.next !== undefined) loop.scope.assign(action.next, body.changes);
  if (action.kind === "forLoop" ? goesOn : isSettled) {
    await recordPass(body, progress, { outcome, errors: body.escapedErrors });
  }
}

function renewMemories(body: TaskRun, specs: readonly EndpointSpec[]): Promise<void> {
  forget(specs);
  for (const spec of specs) if (spec.kind === "recordset") keepRows(body, spec, null);
  return recordValues(body);
}

/** A checkpoint hears nothing else of a failure path, and should not miss the file that one takes out of the way. */
export async function noteSettingAside(task: TaskRun): Promise<void> {
  const body = [...task.lineage()].find(({ scope }) => scope.place.outer?.place.item !== undefined);
  const pass = body?.scope.place.outer?.place.progress;
  if (pass === undefined || task.conditions.records !== "nothing" || body?.outer?.conditions.records !== "all") return;
  pass.claim(SET_ASIDE);
  await task.job.checkpoint?.add({ task: pass.key, claim: SET_ASIDE });
}
