import type { Graph, Step } from "../../compiler/graph/graph.js";
import { CompileError } from "../../dsl/errors.js";
import type { Bindings } from "../../runtime/execution/bindings.js";
import { blame } from "../../runtime/execution/step-errors.js";
import { startTimeNow } from "../../runtime/expressions/clock.js";
import type { RowTask } from "../../runtime/operators/operator.js";
import type { DestinationConnector, SourceConnector } from "../../runtime/plan/connectors.js";
import type { StepId } from "../../runtime/plan/plan.js";
import { type Portable, toPortable } from "../../runtime/values/portable.js";
import type { Surroundings } from "./connector-settings.js";
import { destinationOf, sourceOf } from "./connectors.js";
import type { Databases } from "./databases.js";

/** Gathers the live values of one run: connectors with their paths, `.using()` values and callbacks. */
export async function bind(
  graph: Graph,
  surroundings: Surroundings,
  databases: Databases | undefined,
  isWanted: (step: Step) => boolean = () => true,
): Promise<Bindings> {
  const { steps, isDry } = graph;
  const mapPaths = surroundings.parameters.inputs.paths.given;
  const startTime = startTimeNow();
  let identity: Promise<object> | undefined;
  const identify = () =>
    (identity ??= import("./run-identity.js").then(({ identityOf }) => identityOf(graph, surroundings.parameters)));
  const sources = new Map<StepId, SourceConnector>();
  const destinations = new Map<StepId, DestinationConnector>();
  const commands = new Map<StepId, RowTask>();
  const usings: Record<StepId, Portable> = {};
  // Many steps share one set of values, which is then copied, and sent to each worker, once.
  const copies = new Map<object, Portable>();

  async function bindStep(step: Step): Promise<void> {
    const { id, kind, using: given } = step;
    const { endpoint, database, outputs, stores, runValues } = step.behavior;
    const using = runValues ? { ...given, ...(await runValues({ identify, mapPaths })) } : given;
    if (database) await databases?.bind(step, graph, { sources, destinations, commands });
    else if (endpoint && kind === "source") sources.set(id, await sourceOf(endpoint, outputs.main, surroundings));
    else if (endpoint) destinations.set(id, await destinationOf(endpoint, stores ?? [], surroundings));
    usings[id] = copies.get(using) ?? toPortable(using, (ref) => surroundings.parameters.resolve(ref));
    copies.set(using, usings[id]);
  }

  for (const step of steps.filter(isWanted)) {
    try {
      await bindStep(step);
    } catch (error) {
      throw blame(error, step);
    }
  }
  refuseSharedIterators(steps);
  refuseSharedCaches(steps);
  const closures = steps.map(({ behavior }) => behavior.callbacks.map((callback) => callback.function));
  return { sources, destinations, commands, usings, closures, startTime, folder: surroundings.folder, isDry };
}

/** A generator can be read once, so a second source on it would silently get no rows. */
function refuseSharedIterators(steps: readonly Step[]): void {
  const seen = new Set<object>();
  for (const { name, location, behavior } of steps) {
    if (behavior.endpoint?.kind !== "rows" || behavior.endpoint.once === undefined) continue;
    const { rows } = behavior.endpoint;
    if (seen.has(rows)) {
      const hint = "Call source() once and use that flow twice, or give rows() a function that makes the iterable.";
      const reason = "Another source reads the same iterator, which can be read only once.";
      throw new CompileError({ code: "shared_iterator", reason, hint, step: name, location });
    }
    seen.add(rows);
  }
}

/** The second would replace the first one's rows. Caches in files are checked with the other files. */
function refuseSharedCaches(steps: readonly Step[]): void {
  const filled = new Set<object>();
  for (const { kind, name, location, behavior } of steps) {
    if (kind !== "destination" || behavior.endpoint?.kind !== "cache") continue;
    if (filled.has(behavior.endpoint)) {
      const [reason, hint] = ["Another step fills the same cache.", "Join the flows with .unionAll()."];
      throw new CompileError({ code: "shared_destination", reason, hint, step: name, location });
    }
    filled.add(behavior.endpoint);
  }
}
