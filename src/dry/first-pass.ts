// The values that a data flow would have if it were the first task of its workflow to run.
import type { CompiledWorkflow } from "../../compiler/workflow/compile-workflow.js";
import { blameTask } from "../../compiler/workflow/outline.js";
import { readsOf } from "../../compiler/workflow/settings.js";
import { CompileError } from "../../dsl/errors.js";
import { listed } from "../../dsl/wording.js";
import { PASS_INDEX } from "../../dsl/workflow/loops.js";
import { Changes } from "../../runtime/workflow/checkpoint/changes.js";
import { Progress } from "../../runtime/workflow/checkpoint/progress.js";
import type { Row } from "../../runtime/workflow/checkpoint/slots.js";
import { type Finder, findItems, listOf } from "../../runtime/workflow/find-items.js";
import type { TaskPlan } from "../../runtime/workflow/plan.js";
import type { Inputs } from "../../runtime/workflow/values/inputs.js";
import { Scope } from "../../runtime/workflow/values/scope.js";

interface FirstPass {
  readonly values: Scope;
  /** What was taken for granted, to tell the user. */
  readonly assumptions: readonly string[];
}

/** @param finderOf Says how to find the items of a loop that has these values. */
export async function firstPassOf(
  { outline, parameters }: CompiledWorkflow,
  flow: TaskPlan,
  inputs: Inputs,
  finderOf: (values: Scope) => Omit<Finder, "values" | "warn">,
): Promise<FirstPass> {
  const [root, ...inner] = outline.lineageOf(flow).reverse();
  const assumptions: string[] = [];
  const changes = new Changes();
  let values = new Scope(inputs, { plan: root, progress: new Progress(), path: root.name });

  async function firstItem({ action, path }: TaskPlan): Promise<Row> {
    if (action.kind === "forLoop" && action.init !== undefined) values.assign(action.init, changes);
    if (action.kind !== "forEach") return {};
    let why = "";
    const found = await findItems(action.items, { ...finderOf(values), values, warn: (message) => (why = message) });
    const items = listOf(action.items, found);
    if (items.length === 0)
      throw new CompileError({ code: "no_items", reason: `The loop has no items. ${why}`.trim() });
    const item = items.at(0);
    for (const { name, type } of action.items.columns)
      if (inputs.secrecy.isSecret({ kind: "item", owner: action.token, name, type })) inputs.secrets.add(item[name]);
    assumptions.push(`${path} is at its first item${typeof item.path === "string" ? `, ${item.path}` : ""}.`);
    return item;
  }

  for (const plan of [...inner, undefined]) {
    const outer = values.place.plan;
    try {
      values.enter(changes, parameters.bound.get(outer));
      if (plan !== undefined && outline.loopsAround(plan).includes(outer))
        values = values.ofPass(0, { ...(await firstItem(outer)), [PASS_INDEX]: 0 });
    } catch (error) {
      throw blameTask(error, outer);
    }
    if (plan !== undefined) values = values.ofTask(plan);
  }
  const variables = new Set(
    readsOf(flow, outline.graphs).flatMap((source) => (source.kind === "variable" ? source.name : [])),
  );
  if (variables.size > 0) assumptions.push(`No task has set its variables: ${listed([...variables])}.`);
  return { values, assumptions: assumptions.map((text) => inputs.secrets.mask(text)) };
}
