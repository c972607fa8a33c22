// What a worker and a submitter must have alike to make the same plan. They may have loaded the file in different ways.
import build from "embedded:build";
import { shapeOfCallback } from "../../compiler/callbacks/callback-shape.js";
import type { Callback, Graph, Step } from "../../compiler/graph/graph.js";
import { SECRET_SETTINGS } from "../../compiler/workflow/secrecy.js";
import { settingsOfFlow, sourcesIn } from "../../compiler/workflow/settings.js";
import { Endpoint } from "../../dsl/endpoints/endpoint.js";
import { labelOfRef, Ref, type RefSource } from "../../dsl/workflow/ref.js";
import { LOGIN, MASK } from "../../runtime/values/secrets.js";
import { declarationOf, hashOf, settingsOfEndpoint } from "../run/hash-value.js";
import { analysisOf, type ErrandPlan, refsOfErrand, settingsOfErrand } from "./errands/errand-settings.js";

/** Both sides list a task's Refs in this order, and name them by their places. */
export const refsOfFlow = ({ steps, ...graph }: Graph): RefSource[] => [
  ...sourcesIn(settingsOfFlow({ ...graph, steps: steps.filter(({ kind }) => kind !== "tap") })),
];

export function fingerprintOfFlow(graph: Graph): string {
  // Case and collation come from the engine's Unicode and locale data.
  return fingerprintOf(
    [process.versions.unicode, process.versions.cldr, graph.steps.filter(({ kind }) => kind !== "tap").map(essenceOf)],
    refsOfFlow(graph),
  );
}

/** Passwords are left out, as a hash of one could be guessed at. */
export function fingerprintOfErrand(plan: ErrandPlan): string {
  const { action, controls } = plan;
  const { own, login = {} } = settingsOfErrand(plan);
  const places = Object.entries(login).flatMap(([name, setting]) =>
    SECRET_SETTINGS.includes(name) && !(setting instanceof Ref)
      ? []
      : [[name, typeof setting === "string" ? setting.replace(LOGIN, MASK) : setting]],
  );
  const text = action.kind === "script" ? analysisOf(action).text : undefined;
  const asked = action.kind === "execute" && [
    action.database.dialect,
    action.gives,
    action.sets?.map(({ column }) => column),
    controls.transaction,
  ];
  return fingerprintOf(
    [action.kind, action.name, own, places, action.results, text && shapeOfCallback(text), asked],
    refsOfErrand(plan),
  );
}

function fingerprintOf(declared: unknown, refs: readonly RefSource[]): string {
  const places = new Map(refs.map((source, index) => [source, index]));
  return hashOf([build, refs.map(({ kind }) => kind), declared], (value) => {
    if (value instanceof Ref) return [labelOfRef(value).replace(LOGIN, MASK), places.get(value.source)];
    return value instanceof Endpoint ? essenceOfEndpoint(value) : "function";
  });
}

function essenceOf(step: Step): object {
  const { given, ...declared } = declarationOf(step);
  // A script's own object may hold state.
  const { definition, ...rest } = given as { definition?: unknown };
  return [
    declared,
    rest,
    step.behavior.outputs,
    Object(definition).keep,
    step.behavior.callbacks.map(essenceOfCallback),
  ];
}

/** No worker calls a closure, so only what it is fed matters. */
const essenceOfCallback = ({ analysis: { reads, text }, expression, source }: Callback) => [
  reads,
  expression ? source : text && shapeOfCallback(text),
];

/** Only an array's rows are read on workers. A hash of a password could be guessed at. */
function essenceOfEndpoint(endpoint: Endpoint): object {
  const { spec } = endpoint;
  const rows = spec.kind === "rows" && Array.isArray(spec.rows) ? spec.rows : undefined;
  const connection = "database" in spec ? spec.database.settings().connection : undefined;
  return {
    ...settingsOfEndpoint(endpoint),
    rows,
    connection: typeof connection === "string" ? connection.replace(LOGIN, MASK) : connection,
  };
}
