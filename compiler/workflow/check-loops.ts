// The files that the passes of a loop would take from each other.
import { normalize } from "node:path/posix";
import { labelOfRef, Ref, type RefSource } from "../../dsl/workflow/ref.js";
import type { Watch } from "../../runtime/workflow/overwrites.js";
import type { TaskPlan } from "../../runtime/workflow/plan.js";
import { isDevice, pathOfEndpoint, targetOf } from "../../runtime/workflow/targets.js";
import { assignedBy, declares } from "./assignments.js";
import { insideOf, isParallel, type Outline, refuse } from "./outline.js";
import { comparableLabels } from "./path-labels.js";
import { readsOf, sourcesIn } from "./settings.js";

interface Target {
  /** The file or folder, as it is written. */
  readonly path: unknown;
  /** What tells apart the files or sheets that it is sure to replace. */
  readonly replaced: readonly unknown[];
}

/** Gives the paths that only a run can tell to be different in each pass. */
export function checkLoops(outline: Outline): Map<TaskPlan, Watch> {
  const watches = new Map<TaskPlan, Watch>();
  for (const plan of outline.plans) {
    const loops = outline.loopsAround(plan);
    if (loops.length === 0 || outline.mayOverwrite(plan)) continue;
    const targets = targetsOf(plan);
    // A file that the pass goes on to read is scratch, unless passes would have it at the same time.
    const isScratch = ({ path }: Target, loop: TaskPlan) => !isParallel(loop) && mayBeRead(outline, loop, plan, path);
    for (const loop of loops.filter((loop) => !outline.isConditional(plan, loop))) {
      for (const target of targets) if (!isScratch(target, loop)) refuseFixedTarget(outline, plan, target, loop);
    }
    for (const loop of loops.filter(isParallel)) refuseFixedTable(outline, plan, loop);
    const inParallel = loops.some(isParallel);
    // Of a scratch file in a plain loop, only the last pass's is ever wanted.
    const isWatched = (target: Target) =>
      !loops.some((loop, depth) => isScratch(target, loop) && (depth === 0 || !inParallel));
    watches.set(plan, { paths: targets.filter(isWatched).map(({ path }) => path), isParallel: inParallel });
  }
  return watches;
}

function refuseFixedTarget(outline: Outline, plan: TaskPlan, { path, replaced }: Target, loop: TaskPlan): void {
  const name = labelOfRef(path);
  if (replaced.length === 0 || isDevice(name) || varies(outline, replaced, plan, loop)) return;
  const reason = `Every pass of ${loop.path} replaces ${name}, so only the last would be kept.`;
  const hint =
    "Put the loop's item in the path, or append. If a script reads the file, give it the path among its using values.";
  refuse(plan, "loop_overwrites", reason, hint);
}

/** In a plain loop it may be a staging table, as it may where each pass has it to itself in a transaction. */
function refuseFixedTable(outline: Outline, plan: TaskPlan, loop: TaskPlan): void {
  const around = outline.lineageOf(plan).slice(1);
  const isApart = around.slice(0, around.indexOf(loop)).some(({ controls }) => controls.transaction === "required");
  if (isApart || outline.isConditional(plan, loop)) return;
  for (const spec of plan.destinations) {
    if (spec.kind !== "table" || spec.options.mode !== "replace") continue;
    if (varies(outline, [spec.name, Object.values(spec.database.settings())].flat(), plan, loop)) continue;
    const name = [spec.name].flat().map(labelOfRef).join(".");
    const reason = `The parallel passes of ${loop.path} all replace the table ${name}, so each would lose the others' rows.`;
    refuse(plan, "loop_overwrites", reason, "Append, put the loop's item in the table's name, or take parallel off.");
  }
}

function targetsOf({ action, destinations }: TaskPlan): Target[] {
  if (action.kind === "operation")
    return action.target === undefined ? [] : [{ path: action.target, replaced: action.writes ?? [] }];
  return destinations
    .flatMap((spec) => targetOf(spec) ?? [])
    .map(({ path, sheet, keepsOld }) => ({ path, replaced: keepsOld ? [] : [path, sheet] }));
}

/** Whether a task of the loop is given the path, a folder or a pattern around it, or a file in it. */
function mayBeRead({ graphs }: Outline, loop: TaskPlan, writer: TaskPlan, path: unknown): boolean {
  function textsOf(plan: TaskPlan): readonly unknown[] {
    const { action } = plan;
    if (action.kind === "operation") return plan === writer ? [] : (action.reads?.() ?? []);
    if (action.kind === "script") return Object.values(action.using).flat();
    if (action.kind === "workflow") return Object.values(action.params ?? {});
    if (action.kind === "forEach" && action.items.kind === "files") return [action.items.pattern];
    if (action.kind === "forEach" && action.items.kind === "windowsFiles") return [action.items.folder];
    return plan.sources.flatMap((spec) => pathOfEndpoint(spec) ?? []);
  }
  const asFolder = (text: string) => normalize(`${text}/`).replace(/^\.\/$/, "");
  function isNamedIn(setting: unknown): boolean {
    const [written, text] = comparableLabels(path, setting);
    const target = asFolder(written);
    return [text, ...text.split(/[\s=]/)]
      .filter(Boolean)
      .map((word) => asFolder(word.replace(/[^/]*[*?].*/, ".")))
      .some((read) => target.startsWith(read) || read.startsWith(target));
  }
  const filesReadAsText = (plan: TaskPlan) =>
    readsOf(plan, graphs).flatMap((source) => (source.kind === "fileText" ? source.path : []));
  return insideOf(loop)
    .flatMap((plan) => [...textsOf(plan), ...filesReadAsText(plan)])
    .filter((text) => typeof text === "string" || text instanceof Ref)
    .some(isNamedIn);
}

/** Whether a task's setting may differ from one pass to the next. */
function varies(outline: Outline, setting: unknown, plan: TaskPlan, loop: TaskPlan): boolean {
  const inside = insideOf(loop);
  const mayChange = (source: RefSource): boolean => {
    switch (source.kind) {
      case "item":
        return [loop, ...inside].some(({ action }) => "token" in action && action.token === source.owner);
      case "result":
      case "error":
        return inside.some(({ owners }) => owners.has(source.owner));
      case "variable":
        return (
          [loop, ...inside].some((task) => assignedBy(task).includes(source)) ||
          inside.some((task) => declares(task, source))
        );
      case "param": {
        const binder = outline.binderOf(plan, source);
        return (
          binder !== undefined &&
          inside.includes(binder) &&
          varies(outline, binder.action.params?.[source.name], outline.lineageOf(binder)[1], loop)
        );
      }
      default:
        return (
          source.kind === "computed" ||
          source.kind === "fileText" ||
          source.kind === "event" ||
          (source.kind === "system" && source.name === "taskStartTime")
        );
    }
  };
  return [...sourcesIn(setting)].some(mayChange);
}
