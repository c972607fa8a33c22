import type { Spread } from "../../compiler/spread/spread-plan.js";
import { toPortable } from "../../runtime/values/portable.js";
import type { FlowJob, PlannedFlow } from "../run/flow-job.js";
import type { RunOptions } from "../run/options.js";
import { refsOfFlow } from "./fingerprint.js";
import type { FlowSetting } from "./orders.js";
import { isGivenValues, placeOfDatabase, refsOfSource, valuesOf } from "./shipping.js";

/** It has the values of only those steps that workers run. */
export function settingOfFlow(
  { graph: { steps }, surroundings: { parameters, folder }, shape }: FlowJob,
  { facts, bindings }: PlannedFlow,
  { graph, compiled: { plan }, spread, compiling }: Spread & Pick<FlowSetting, "compiling">,
  { chunkSize, fastPath, mapPaths = {} }: RunOptions,
): FlowSetting {
  const stages = spread.legs.flatMap((leg) => [plan.phases[leg.phase].origin, ...leg.stages]);
  const away = [...new Set(stages.flatMap((stage) => plan.stages[stage].steps))].flatMap((id) => steps[id] ?? []);
  const sources = away.filter(({ kind }) => kind === "source");
  const wanted = sources.flatMap(({ behavior: { endpoint } }) => (endpoint ? refsOfSource(endpoint, parameters) : []));
  const none = toPortable({}, () => undefined);
  const sessions = sources.flatMap(({ id }) => {
    const database = placeOfDatabase(bindings.sources.get(id));
    return database === undefined ? [] : [[id, database] as const];
  });
  return {
    folder,
    mapPaths,
    values: valuesOf(wanted, refsOfFlow(graph), parameters),
    usings: Object.fromEntries(
      away.map(({ id, kind, behavior }) => [id, isGivenValues(behavior, kind) ? bindings.usings[id] : none]),
    ),
    startTime: bindings.startTime,
    taps: graph.taps,
    hasOpenViewers: graph.hasOpenViewers,
    pinned: graph.pinned,
    fields: shape?.fields,
    facts,
    compiling,
    tuning: { chunkSize, fastPath },
    spread,
    databases: new Map(sessions),
  };
}
