// Gives each task its name and place, checks its data flow, and links it to those that it waits for.
import type { EndpointSpec } from "../../dsl/endpoints/endpoint.js";
import type { Action, TaskNode } from "../../dsl/workflow/actions.js";
import type { Constraint } from "../../dsl/workflow/controls.js";
import { isInMemory } from "../../runtime/workflow/memories.js";
import type { TaskPlan } from "../../runtime/workflow/plan.js";
import { buildGraph, type GraphOptions } from "../graph/build-graph.js";
import type { Graph } from "../graph/graph.js";
import { inTask, Outline, refuse } from "./outline.js";

type Draft = TaskPlan & { after: Constraint<TaskPlan>[][] };

export function planTasks(root: TaskNode, options?: GraphOptions): Outline {
  const graphs = new Map<Action, Graph>();
  function planOf({ action, controls }: TaskNode, name: string, path: string): Draft {
    if (action.kind === "dataFlow" && !graphs.has(action)) {
      graphs.set(
        action,
        inTask({ path, action }, () => buildGraph(action.name, action.sinks, options)),
      );
    }
    const inner = "tasks" in action ? action.tasks : "body" in action ? [action.body] : [];
    const planned = (tasks: readonly TaskNode[], names: readonly string[]) =>
      uniqueNames(names).map((name, index) => planOf(tasks[index], name, `${path}/${name}`));
    const tasks = planned(
      inner,
      inner.map(({ name }) => name),
    );
    link(tasks, inner, action.kind === "sequence");
    const bodies = controls.handlers.map(({ body }) => body);
    const handlers = planned(
      bodies,
      controls.handlers.map(({ event, body }) => `on ${event}: ${body.name}`),
    );
    for (const [index, handler] of handlers.entries()) link([handler], [bodies[index]], false);
    return {
      name,
      path,
      action,
      controls,
      tasks,
      handlers: controls.handlers.map((handler, index) => ({ ...handler, body: handlers[index] })),
      after: [],
      ...usesOf(action, graphs.get(action)),
    };
  }
  const plan = planOf(root, root.name, root.name);
  link([plan], [root], false);
  return new Outline(plan, graphs);
}

/** A repeated name gets a number. */
function uniqueNames(wanted: readonly string[]): string[] {
  const taken = new Set(wanted);
  const numbers = new Map<string, number>();
  return wanted.map((name) => {
    let number = (numbers.get(name) ?? 0) + 1;
    while (number > 1 && taken.has(`${name} #${number}`)) number++;
    numbers.set(name, number);
    return number === 1 ? name : `${name} #${number}`;
  });
}

function endpointsOf(action: Action, graph: Graph | undefined, role: "source" | "destination"): EndpointSpec[] {
  if (action.kind === "forEach")
    return role === "source" && action.items.kind === "rows" ? [action.items.endpoint.spec] : [];
  if (action.kind === "execute") return role === "destination" && action.into ? [action.into] : [];
  const steps = graph?.steps.filter(({ kind }) => (kind === "source") === (role === "source")) ?? [];
  return steps.flatMap(({ behavior }) => behavior.endpoint ?? []);
}

function usesOf(
  action: Action,
  graph: Graph | undefined,
): Pick<TaskPlan, "owners" | "databases" | "sources" | "statements" | "destinations" | "recordsets" | "fillsMemory"> {
  const steps = graph?.steps ?? [];
  const counters = steps.flatMap(({ name, behavior: { counts } }) => (counts ? [[counts, `${name} `] as const] : []));
  const destinations = endpointsOf(action, graph, "destination");
  const filled = destinations.filter(isInMemory);
  const databases = [
    ...(action.kind === "execute" ? [action.database] : []),
    ...endpointsOf(action, undefined, "source").flatMap((spec) => ("database" in spec ? spec.database : [])),
    ...steps.flatMap(({ behavior }) => behavior.database?.spec ?? []),
    ...steps.flatMap(({ behavior }) => behavior.database?.state ?? []),
  ];
  return {
    owners: new Map<object, string>([[action, ""], ...counters]),
    databases: [...new Set(databases)],
    sources: endpointsOf(action, graph, "source"),
    statements: [
      ...(action.kind === "execute" ? [action] : []),
      ...steps.flatMap(({ behavior: { database: use } }) =>
        use?.does === "command" ? { database: use.spec, statement: use.statement } : [],
      ),
    ],
    destinations,
    recordsets: filled.filter((spec) => spec.kind === "recordset"),
    fillsMemory: filled.some(({ kind }) => kind !== "recordset"),
  };
}

function link(plans: readonly Draft[], tasks: readonly TaskNode[], isSequence: boolean): void {
  function find(waiting: Draft, earlier: TaskNode): Draft {
    const same = plans.filter((_, index) => tasks[index] === earlier);
    const [found, rival] = same.length > 0 ? same : plans.filter(({ action }) => action === earlier.action);
    const subject = `It waits for ${JSON.stringify(earlier.name)}, which`;
    if (rival !== undefined)
      refuse(
        waiting,
        "unknown_task",
        `${subject} its container has twice.`,
        "Make the second with .named(), and wait for the one that you mean.",
      );
    return (
      found ??
      refuse(
        waiting,
        "unknown_task",
        `${subject} is not a task of its container.`,
        "List both in one container, or link their containers.",
      )
    );
  }
  for (const plan of plans) {
    plan.after = plan.controls.after.map((list) =>
      list.map((constraint) => ({ ...constraint, task: find(plan, constraint.task) })),
    );
  }
  refuseCycles(plans, isSequence);
}

function refuseCycles(plans: readonly TaskPlan[], isSequence: boolean): void {
  const done = new Set<TaskPlan>();
  function visit(plan: TaskPlan, way: readonly TaskPlan[]): void {
    if (way.includes(plan)) {
      const names = [...way.slice(way.indexOf(plan)), plan].map(({ name }) => JSON.stringify(name));
      const hint = isSequence
        ? "In a sequence, each task also waits for the one before it."
        : "Take one of those links away.";
      refuse(plan, "cycle", `Tasks wait for each other in a cycle: ${names.join(" after ")}.`, hint);
    }
    if (done.has(plan)) return;
    const before = isSequence ? plans[plans.indexOf(plan) - 1] : undefined;
    for (const earlier of [...plan.after.flat().map(({ task }) => task), ...(before ? [before] : [])])
      visit(earlier, [...way, plan]);
    done.add(plan);
  }
  for (const plan of plans) visit(plan, []);
}
