import { resolve } from "node:path";
import type { Facts } from "../../compiler/compile.js";
import type { Graph } from "../../compiler/graph/graph.js";
import { CompileError, RunError } from "../../dsl/errors.js";
import type { RowCallback } from "../../dsl/steps/nodes.js";
import { resolveTarget } from "../../runtime/commit/resolve-target.js";
import type { Bindings } from "../../runtime/execution/bindings.js";
import type { ExecutionContext } from "../../runtime/execution/context.js";
import { allInOrder, asStep, blame } from "../../runtime/execution/step-errors.js";
import type { EndpointFacts } from "../../runtime/plan/connectors.js";
import type { StepId } from "../../runtime/plan/plan.js";
import { patchedMembers } from "./probe-prototypes.js";
import { shadowedNames } from "./probe-scopes.js";

const MISSING = ["missing_file", "missing_table"];

/**
 * Asks each connector, and the JavaScript engine, what the compiler needs to know. Nothing is written.
 * @param isRun If not, an input that does not exist yet is planned for as one of unknown size.
 * @param shadowedGlobals What an earlier probe of the same graph found.
 */
export async function probe(
  graph: Graph,
  bindings: Bindings,
  context: ExecutionContext,
  isRun: boolean,
  shadowedGlobals?: Facts["shadowedGlobals"],
): Promise<Facts> {
  const endpoints = new Map<StepId, EndpointFacts>();
  await refuseSharedTargets(graph, bindings);
  const sources = Array.from(bindings.sources, async ([id, source]) => {
    const facts = await source.probe(context).catch((error): EndpointFacts => {
      if (!isRun && error instanceof RunError && MISSING.includes(error.code)) return { format: source.format };
      throw blame(error, graph.steps[id]);
    });
    endpoints.set(id, facts);
    if (isRun) context.expectBytes(facts.bytes ?? 0);
  });
  const destinations = Array.from(bindings.destinations, async ([id, destination]) => {
    const facts = await asStep(graph.steps[id], () => destination.probe?.(isRun));
    endpoints.set(id, facts ?? { format: destination.format });
  });
  await allInOrder([...sources, ...destinations]);
  return { endpoints, shadowedGlobals: shadowedGlobals ?? (await findShadowedGlobals(graph)) };
}

export async function findShadowedGlobals({ steps }: Graph): Promise<Facts["shadowedGlobals"]> {
  const callbacks = steps.flatMap(({ behavior }) => behavior.callbacks);
  const shadowed = await shadowedNames(
    callbacks.map((callback) => ({
      fn: callback.function as RowCallback,
      names: callback.analysis.globals,
      nameKeeper: callback.analysis.nameKeeper,
    })),
  );
  for (const [index, { analysis }] of callbacks.entries()) shadowed[index].push(...patchedMembers(analysis.members));
  return new Map(steps.map(({ id, behavior }) => [id, shadowed.splice(0, behavior.callbacks.length)]));
}

/** Destinations may share a file only if each writes a part of its own, such as a sheet. */
export async function refuseSharedTargets({ steps }: Graph, { destinations }: Bindings): Promise<void> {
  const writers = new Map<string, { name: string; part: string | undefined }[]>();
  for (const [id, destination] of destinations) {
    const { name, location } = steps[id];
    const { part } = destination;
    for (const path of destination.paths) {
      const target = await resolveTarget(path).catch(() => resolve(path));
      const earlier = writers.get(target) ?? [];
      const rival = earlier.find((other) => part === undefined || other.part === undefined || other.part === part);
      if (rival !== undefined && target !== "/dev/null") {
        const reason = `The step ${JSON.stringify(rival.name)} writes the same file.`;
        const apart = "part" in destination ? "give each a sheet of its own" : "write two files";
        const hint = `Join the flows with .unionAll(), or ${apart}.`;
        throw new CompileError({ code: "shared_destination", reason, hint, step: name, location, file: path });
      }
      writers.set(target, [...earlier, { name, part }]);
    }
  }
}
