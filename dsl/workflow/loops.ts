import type { RowOf } from "../columns/columns.js";
import type { Source } from "../endpoints/endpoint.js";
import { misuse } from "../errors.js";
import type { Assignment } from "./actions.js";
import { type Builder, checkOptions } from "./arguments.js";
import { conditionOf, type Formula, type NoValues, type Using } from "./computed.js";
import { type ContainerOptions, containerOf, groupOf } from "./containers.js";
import { NO_CONTROLS } from "./controls.js";
import { areFiles, type Items, itemsOf } from "./loop-items.js";
import { Ref, type Refs, refsOf, type Setting, WHOLE_NUMBER } from "./ref.js";
import { checkTask, Task } from "./task.js";

/** The name of the item Ref that counts passes. No column can have it. */
export const PASS_INDEX = "";

/** It is called once. `index` counts the passes from 0, and a list of tasks is a sequence. */
type LoopBody<Item> = (item: Item, index: Ref<number>) => Task | readonly Task[];

interface LoopOptions extends ContainerOptions {
  /**
   * Lets a pass replace what another wrote, which is otherwise the error `loop_overwrites`.
   * @example forEach(regions, (region) => copyFile(region.file, "latest.csv", { overwrite: true }), { overwrites: true })
   */
  readonly overwrites?: boolean;
}

interface ForEachOptions extends LoopOptions {
  /** How many passes may run at once. `true` leaves that to the workflow's `concurrency`. */
  readonly parallel?: Setting<number | boolean>;
}

interface ForLoopOptions<Values = NoValues> extends LoopOptions {
  /** A variable's `set`, done before the first test. */
  readonly init?: Task;
  /** What `while` can read. */
  readonly using?: Values;
  /** Tested before every pass. */
  readonly while: NoInfer<Formula<boolean, Values>>;
  /** A variable's `set`, done after every pass. */
  readonly next?: Task;
}

/**
 * Runs its body for each file, number, item of a list, or row of a source such as a recordset, a query or XML.
 * @example forEach(files("in/*.csv"), (file) => [loadFile(file.path), deleteFile(file.path)])
 * @example forEach(["north", "south"], (region) => childWorkflow(loadRegion, { region }), { parallel: 2 })
 */
export function forEach<Item>(items: Items<Item>, body: LoopBody<Item>, options?: ForEachOptions): Task;
export function forEach<C>(items: Source<C>, body: LoopBody<Refs<RowOf<C>>>, options?: ForEachOptions): Task;
export function forEach<Item>(
  items: readonly Item[],
  body: LoopBody<[Item] extends [object] ? Refs<Item> : Ref<Item>>,
  options?: ForEachOptions,
): Task;
export function forEach(given: unknown, body: LoopBody<never>, options: ForEachOptions = {}): Task {
  checkOptions(forEach, options, ["parallel", "variables", "maxErrors", "overwrites"]);
  const { source, label, isBare } = itemsOf(forEach, given);
  const token = {};
  const row = refsOf("item", token, source.columns, areFiles(source) ? "file." : "");
  const item = isBare ? Object.values(row)[0] : row;
  return new Task({
    kind: "forEach",
    name: label,
    items: source,
    token,
    // The items of an empty list have no fields to build a body from.
    body: bodyOf(forEach, Array.isArray(given) && given.length === 0 ? () => [] : body, item, passIndexOf(token)),
    parallel: options.parallel ?? false,
    ...loopOf(forEach, options),
  });
}

/**
 * Runs its body for as long as a condition holds.
 * @example forLoop({ variables: [page], using: { page }, while: ({ page }) => page !== null }, () => [fetchPage, page.set(next)])
 */
export function forLoop<Values extends Using = NoValues>(
  options: ForLoopOptions<Values>,
  body: (index: Ref<number>) => Task | readonly Task[],
): Task {
  checkOptions(forLoop, options, ["init", "using", "while", "next", "variables", "maxErrors", "overwrites"]);
  const token = {};
  return new Task({
    kind: "forLoop",
    name: "loop",
    init: assignmentOf(options.init),
    while: conditionOf(forLoop, [options.using ?? {}, options.while]),
    next: assignmentOf(options.next),
    token,
    body: bodyOf(forLoop, body, passIndexOf(token)),
    ...loopOf(forLoop, options),
  });
}

function loopOf(builder: Builder, options: LoopOptions) {
  const { overwrites = false } = options;
  if (typeof overwrites !== "boolean") throw misuse(builder, "The option overwrites takes true or false.");
  return { ...containerOf(builder, options), ...(overwrites && { overwrites }) };
}

const passIndexOf = (owner: object) =>
  new Ref({ kind: "item", owner, name: PASS_INDEX, label: "index", type: WHOLE_NUMBER });

function bodyOf(builder: Builder, body: unknown, ...refs: unknown[]): Task {
  if (typeof body !== "function") throw misuse(builder, `${builder.name}() takes a function that gives its body.`);
  const built: unknown = body(...refs);
  return Array.isArray(built) ? groupOf(builder, "sequence", "pass", built, {}) : checkTask(builder, built);
}

function assignmentOf(task: Task | undefined): Assignment | undefined {
  if (task === undefined) return undefined;
  if (task instanceof Task && task.action.kind === "set" && task.controls === NO_CONTROLS) return task.action;
  throw misuse(forLoop, "A loop's init and next each set a variable, and do no more.", "Write next: count.set(...).");
}
