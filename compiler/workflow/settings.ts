// Finds the Refs that a task reads.
import type { EndpointSpec } from "../../dsl/endpoints/endpoint.js";
import { Sql } from "../../dsl/endpoints/sql.js";
import type { Action } from "../../dsl/workflow/actions.js";
import { Ref, type RefSource } from "../../dsl/workflow/ref.js";
import type { TaskPlan } from "../../runtime/workflow/plan.js";
import { pathOfEndpoint } from "../../runtime/workflow/targets.js";
import type { Graph } from "../graph/graph.js";
import { compileFormula } from "./formula.js";

/** Each data flow's checked steps. */
export type Graphs = ReadonlyMap<Action, Graph>;

/** The sources of the Refs in some settings, and of those that templates and computed values are made of. */
export function* sourcesIn(settings: unknown, seen = new Set<unknown>()): Generator<RefSource> {
  if (typeof settings !== "object" || settings === null || seen.has(settings)) return;
  seen.add(settings);
  if (settings instanceof Ref) {
    const { source } = settings;
    yield source;
    if ("parts" in source) yield* sourcesIn(source.parts, seen);
    if (source.kind === "fileText") yield* sourcesIn(source.path, seen);
    if (source.kind === "computed") yield* sourcesIn(compileFormula(source).inputs, seen);
    return;
  }
  for (const part of partsOf(settings)) yield* sourcesIn(part, seen);
}

export function partsOf(data: object): Iterable<unknown> {
  if (data instanceof Sql) return data.parts;
  if (Array.isArray(data) || data instanceof Set || data instanceof Map) return data;
  const prototype = Object.getPrototypeOf(data);
  return prototype === null || Object.getPrototypeOf(prototype) === null ? Object.values(data) : [];
}

/** All but its path. */
export function optionsOfEndpoint(spec: EndpointSpec): unknown[] {
  const settings = Object.entries(spec).filter(([name]) => !["path", "rows", "memory", "table"].includes(name));
  return [settings, "database" in spec && spec.database.settings()];
}

/** The settings of a flow's connectors, but for their paths. */
export function optionsOfFlow({ steps }: Graph): unknown[] {
  return steps.map(({ behavior: { endpoint, database } }) => [
    endpoint && optionsOfEndpoint(endpoint),
    database,
    database?.spec.settings(),
    database?.state?.settings(),
  ]);
}

export const settingsOfFlow = (graph: Graph): unknown[] => [
  optionsOfFlow(graph),
  graph.steps.map(({ using, behavior: { endpoint } }) => [using, endpoint && pathOfEndpoint(endpoint)]),
];

export const conditionsOf = ({ after }: TaskPlan): unknown[] => after.flat().map(({ when, orWhen }) => when ?? orWhen);

export const readsOf = (plan: TaskPlan, graphs: Graphs): RefSource[] => [
  ...sourcesIn([settingsOf(plan, graphs), conditionsOf(plan), plan.action.kind === "workflow" && plan.action.params]),
];

/** All that a task reads, but for its constraints' conditions and a child workflow's arguments. */
export function settingsOf({ action, controls }: TaskPlan, graphs: Graphs): unknown[] {
  const { when, disabled, timeout, retry } = controls;
  const ofContainer = "variables" in action && [action.maxErrors, action.variables.map(({ initial }) => initial)];
  return [when, disabled, timeout, retry, ofContainer, settingsOfAction(action, graphs)];
}

function settingsOfAction(action: Action, graphs: Graphs): unknown {
  switch (action.kind) {
    case "workflow":
    case "sequence":
    case "parallel":
      return action.concurrency;
    case "forEach": {
      const { items, parallel } = action;
      return [
        parallel,
        items.kind === "rows" ? [pathOfEndpoint(items.endpoint.spec), optionsOfEndpoint(items.endpoint.spec)] : items,
      ];
    }
    case "forLoop":
      return [action.while, action.init?.value, action.next?.value];
    case "dataFlow":
      return settingsOfFlow(graphs.get(action) as Graph);
    case "execute":
      return [action.statement, action.database.settings()];
    case "set":
      return action.value;
    case "script":
      return action.using;
    case "operation":
      return action.settings();
  }
}
