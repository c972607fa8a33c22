import { CallSite } from "../call-site.js";
import { misuse } from "../errors.js";
import { type Builder, checkName, checkOptions } from "./arguments.js";
import type { Using } from "./computed.js";
import { type DeclaredVariable, type Parameter, Ref, type Setting } from "./ref.js";
import { checkTask, Task } from "./task.js";

export interface ContainerOptions {
  /** The variables that its tasks can use. They start afresh each time that it does. */
  readonly variables?: readonly Ref[];
  /** It fails once the errors in it, at any depth, reach this number. The default is 1, and `Infinity` is no limit. */
  readonly maxErrors?: Setting<number>;
}

interface GroupOptions extends ContainerOptions {
  /** How many tasks in it, at any depth, may work at once. */
  readonly concurrency?: Setting<number>;
}

interface WorkflowDeclarations extends GroupOptions {
  /**
   * Its own parameters, which a parent or the run can set whether or not anything uses them.
   * @example workflow("orders", [load], { parameters: [inbox, region] })
   */
  readonly parameters?: readonly Ref[];
}

/**
 * A whole job. Its tasks run in parallel, unless `.after()` links them.
 * @example export default workflow("orders", [load, sendMail(alert).after(load, { on: "failure" })]);
 */
export function workflow(name: string, tasks: readonly Task[], options: WorkflowDeclarations = {}): Task {
  return groupOf(workflow, "workflow", name, tasks, options);
}

/**
 * Tasks that run one after another, until one fails.
 * @example sequence("file", [load, moveFile(file.path, path`archive/${file.name}`)])
 */
export function sequence(name: string, tasks: readonly Task[], options: GroupOptions = {}): Task {
  return groupOf(sequence, "sequence", name, tasks, options);
}

/**
 * Tasks that run in parallel, unless `.after()` links them.
 * @example sequence("load", [parallel("dimensions", [loadCustomers, loadProducts]), loadOrders])
 */
export function parallel(name: string, tasks: readonly Task[], options: GroupOptions = {}): Task {
  return groupOf(parallel, "parallel", name, tasks, options);
}

/**
 * A workflow as a task of another, with values for some of its parameters. It takes the rest from the run.
 * @example childWorkflow(loadRegion, { region: "north", inbox })
 */
export function childWorkflow(child: Task, params: Using = {}): Task {
  const { action, controls } = checkTask(childWorkflow, child);
  if (action.kind !== "workflow") throw misuse(childWorkflow, "childWorkflow() takes what workflow() gives.");
  checkOptions(childWorkflow, params, Object.keys(params ?? {}));
  return new Task({ ...action, site: new CallSite(childWorkflow), params: { ...action.params, ...params } }, controls);
}

export function containerOf(builder: Builder, { variables = [], maxErrors = 1 }: ContainerOptions) {
  if (!Array.isArray(variables) || !variables.every((ref) => ref instanceof Ref && ref.source.kind === "variable")) {
    throw misuse(builder, "The option variables takes a list of what variable() gives.");
  }
  const declared = [...new Set(variables.map(({ source }) => source as DeclaredVariable))];
  const repeated = declared.find(({ name }, index) => declared.findIndex((other) => other.name === name) !== index);
  if (repeated) throw misuse(builder, `Two of its variables are called ${JSON.stringify(repeated.name)}.`);
  return { site: new CallSite(builder), maxErrors, variables: declared };
}

export function groupOf(
  builder: Builder,
  kind: "workflow" | "sequence" | "parallel",
  name: string,
  tasks: readonly Task[],
  options: WorkflowDeclarations,
): Task {
  checkName(builder, name);
  checkOptions(builder, options, [
    "variables",
    "maxErrors",
    "concurrency",
    ...(kind === "workflow" ? ["parameters"] : []),
  ]);
  if (!Array.isArray(tasks)) throw misuse(builder, `${builder.name}() takes a name and a list of tasks.`);
  const checked = Object.freeze(tasks.map((task) => checkTask(builder, task)));
  const { concurrency, parameters } = options;
  const declared = parameters !== undefined && { parameters: parametersOf(builder, parameters) };
  return new Task({ kind, name, tasks: checked, concurrency, ...containerOf(builder, options), ...declared });
}

function parametersOf(builder: Builder, refs: readonly Ref[]): Parameter[] {
  if (Array.isArray(refs) && refs.every((ref) => ref instanceof Ref && ref.source.kind === "param"))
    return refs.map(({ source }) => source as Parameter);
  throw misuse(builder, "The option parameters takes a list of what param() gives.");
}
