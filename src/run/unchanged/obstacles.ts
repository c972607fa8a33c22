// Whether a data flow's outputs are sure to follow from its files, its text and its parameters alone.
import { isClock, termsIn } from "../../../compiler/expressions/term.js";
import type { Step } from "../../../compiler/graph/graph.js";
import { optionsOfEndpoint, sourcesIn } from "../../../compiler/workflow/settings.js";
import type { RefSource } from "../../../dsl/workflow/ref.js";
import { hasScheme } from "../../../runtime/connectors/input-files.js";
import { pathOfEndpoint, targetOf } from "../../../runtime/workflow/targets.js";
import type { Resolver } from "../../../runtime/workflow/values/resolver.js";
import type { FlowJob } from "../flow-job.js";
import { findShadowedGlobals } from "../probe.js";

const OF_THE_MOMENT = ["startTime", "taskStartTime", "executionId"];

/** Why the flow must always run, if it must. */
export async function obstacleTo({ graph, surroundings: { parameters } }: FlowJob): Promise<string | undefined> {
  const shadowed = await findShadowedGlobals(graph);
  for (const step of graph.steps) {
    const captured = shadowed.get(step.id)?.flat()[0];
    const reason = (captured && `has a closure, which captures \`${captured}\``) ?? obstacleIn(step, parameters);
    if (reason !== undefined) return `the step ${JSON.stringify(step.name)} ${reason}`;
  }
  return undefined;
}

function obstacleIn({ kind, behavior, calls, using }: Step, values: Resolver): string | undefined {
  const { endpoint, database, effects, callbacks } = behavior;
  const path = endpoint && pathOfEndpoint(endpoint);
  if (database !== undefined) return "uses a database";
  if (endpoint && (path === undefined || hasScheme(String(values.resolve(path))))) return "is not a local file";
  const target = endpoint && targetOf(endpoint, (setting) => values.resolve(setting));
  if (kind === "destination" && target?.keepsOld) return "adds to its file";
  const closure = calls.find(({ closureReason }) => closureReason !== undefined);
  if (closure !== undefined) return `has a closure, which ${closure.closureReason}`;
  if (callbacks.some(({ analysis }) => analysis.isRandom)) return "draws random numbers";
  if (callbacks.some(({ expression }) => expression && [...termsIn(expression.term)].some(isClock)))
    return "reads the clock";
  const sources = [...sourcesIn([using, path, endpoint && optionsOfEndpoint(endpoint)])];
  return effects.varies ?? sources.map((source) => obstacleOf(source, values)).find((reason) => reason !== undefined);
}

function obstacleOf(source: RefSource, { inputs }: Resolver): string | undefined {
  if (source.kind === "system" && OF_THE_MOMENT.includes(source.name)) return `reads system.${source.name}`;
  if (source.kind === "computed" && !inputs.formulaOf(source).isPure)
    return "reads a value that a function or the clock gives";
  // A hash of it could be guessed at.
  return inputs.secrecy.isSecret(source) ? "reads a sensitive value" : undefined;
}
