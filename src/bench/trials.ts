// Runs a flow under one plan or another, with all that could differ from run to run held still.
import { createHash, type Hash } from "node:crypto";
import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { Graph, Step } from "../../compiler/graph/graph.js";
import { CompileError } from "../../dsl/errors.js";
import { startTimeNow } from "../../runtime/expressions/clock.js";
import { pathOfEndpoint } from "../../runtime/workflow/targets.js";
import type { DryFlow, Variant } from "../dry/dry-flow.js";
import type { RunOptions } from "../run/options.js";
import type { Alternative } from "./plans.js";

export class Trials {
  readonly #flow: DryFlow;
  readonly #options: RunOptions;
  readonly #startTime = startTimeNow();
  /** Seeds and audit values, by step. */
  readonly #runValues = new Map<string, object | Promise<object>>();

  constructor(flow: DryFlow, options: RunOptions) {
    this.#flow = flow;
    this.#options = options;
  }

  /** A pipe or a generator would give its rows to the first run alone. */
  async refuseOneShots(): Promise<void> {
    const { graph, surroundings } = this.#flow;
    for (const { kind, name, location, behavior } of graph.steps) {
      const { endpoint } = behavior;
      if (kind !== "source" || endpoint === undefined) continue;
      const path = surroundings.parameters.resolve(pathOfEndpoint(endpoint));
      const stats =
        typeof path === "string" ? await stat(resolve(surroundings.folder, path)).catch(() => {}) : undefined;
      const isOneShot = endpoint.kind === "rows" ? endpoint.once : stats && !stats.isFile() && !stats.isDirectory();
      if (!isOneShot) continue;
      const hint = "Read a file, or give rows() a function that makes the iterable.";
      throw new CompileError({
        code: "invalid_endpoint",
        reason: "Its rows can be read only once.",
        hint,
        step: name,
        location,
      });
    }
  }

  run({ threads, optimize, vary }: Alternative, digestOf?: Variant["digestOf"]) {
    const graph = this.#heldStill(this.#flow.graphOf({ vary, digestOf }));
    const options = { ...this.#options, threads, optimize };
    return this.#flow.run(graph, { options, bindings: { startTime: this.#startTime } });
  }

  /** For each step: its counts, and if it is a destination a hash of what it was given. */
  async outputsOf(plan: Alternative): Promise<Map<string, string>> {
    const hashes = new Map<string, Hash>();
    const { result } = await this.run(plan, (name) => {
      const hash = createHash("sha256");
      hashes.set(name, hash);
      return (bytes) => hash.update(bytes);
    });
    // How much of a reference is read is what cache modes differ in.
    const isReference = ({ behavior: { database } }: Step) =>
      database?.does === "read" && database.reference !== undefined;
    const references = this.#flow.graph.steps.filter(isReference).map(({ name }) => name);
    const steps = result.steps.filter(({ name }) => !references.includes(name));
    return new Map(
      steps.map(({ name, segment, milliseconds, ...counts }) => [
        name,
        JSON.stringify([counts, hashes.get(name)?.digest("hex")]),
      ]),
    );
  }

  #heldStill(graph: Graph): Graph {
    const steps = graph.steps.map((step): Step => {
      const { name, behavior } = step;
      if (behavior.runValues === undefined) return step;
      const runValues: Step["behavior"]["runValues"] = (run) => {
        if (!this.#runValues.has(name)) this.#runValues.set(name, behavior.runValues?.(run) as object);
        return this.#runValues.get(name) as object;
      };
      return { ...step, behavior: Object.freeze({ ...behavior, runValues }) };
    });
    return { ...graph, steps };
  }
}
