// Runs a workflow's data flows. Each is probed afresh, and takes what it can from those before it.
import { dirname } from "node:path";
import { buildGraph, type GraphOptions } from "../../../compiler/graph/build-graph.js";
import type { Graph } from "../../../compiler/graph/graph.js";
import type { Outline } from "../../../compiler/workflow/outline.js";
import { Endpoint } from "../../../dsl/endpoints/endpoint.js";
import { FlowBuilder, linkOf } from "../../../dsl/flow/flow-builder.js";
import { source } from "../../../dsl/flow/source.js";
import type { Database } from "../../../runtime/databases/database.js";
import { RetainedSessions } from "../../../runtime/databases/retained-sessions.js";
import { ExecutionContext, LARGEST_BUDGET } from "../../../runtime/execution/context.js";
import type { Engine } from "../../../runtime/execution/engine.js";
import type { Stages } from "../../../runtime/execution/stages.js";
import { untilAborted } from "../../../runtime/execution/step-errors.js";
import { TALLIES } from "../../../runtime/plan/plan.js";
import type { Row } from "../../../runtime/workflow/checkpoint/slots.js";
import type { Footprints } from "../../../runtime/workflow/footprints.js";
import type { TaskPlan } from "../../../runtime/workflow/plan.js";
import type { BeforeCommit, Errand, FlowRequest, Services } from "../../../runtime/workflow/services.js";
import type { Resolver } from "../../../runtime/workflow/values/resolver.js";
import { bind } from "../bind.js";
import { Databases } from "../databases.js";
import { carryOut, type FlowJob } from "../flow-job.js";
import { flagOf, type RunOptions, tuningOf } from "../options.js";
import { probe } from "../probe.js";
import { pathsOf, recover } from "../recover.js";
import { countAt, type FlowResult } from "../report.js";
import type { Oversight, Watching } from "../watching.js";
import type { EventStream } from "./event-stream.js";
import { flowInputsOf } from "./flow-inputs.js";
import { PlanCache } from "./plan-cache.js";
import { fieldsOf } from "./table-fields.js";

/** Past this much input, code that V8 has specialised for one run makes up for being compiled again. */
const SMALL_INPUT_BYTES = 16 * 2 ** 20;

export interface Setup {
  readonly outline: Outline;
  readonly footprints: Footprints;
  readonly options: RunOptions;
  readonly folder: string;
  readonly events: EventStream;
  readonly watching: Watching;
  readonly oversight: Oversight;
  readonly rewrite: GraphOptions["rewrite"];
}

/** The graph that reads a loop's items into a list. */
export function graphOfItems(endpoint: Endpoint, rows: Row[]): Graph {
  const flow = new FlowBuilder(linkOf(source(endpoint as never), graphOfItems), {});
  return buildGraph("items", [flow.to(new Endpoint({ kind: "array", rows })).link]);
}

export class Flows implements Services {
  readonly #setup: Setup;
  readonly #memoryLimit: number;
  readonly #idleEngines: Engine[] = [];
  readonly #retained = new RetainedSessions();
  readonly #plans = new WeakMap<Graph, PlanCache>();
  /** Listing a folder for each of its files would take time that grows as their number squared. */
  readonly #recoveries = new Map<string, Promise<void>>();

  constructor(setup: Setup) {
    this.#setup = setup;
    this.#memoryLimit = Math.min(tuningOf(setup.options).memoryLimit, LARGEST_BUDGET);
  }

  databasesOf(parameters: Resolver, shared?: Map<string, Database>): Databases {
    return new Databases({ parameters, folder: this.#setup.folder }, shared, this.#retained);
  }

  async runFlow(plan: TaskPlan, request: FlowRequest, beforeCommit: BeforeCommit): Promise<void> {
    const { outline, events, oversight, rewrite } = this.#setup;
    const { name, shapedBy } = (plan as TaskPlan<"dataFlow">).action;
    const declared = outline.graphs.get(plan.action) as Graph;
    const fields = shapedBy && (await fieldsOf(shapedBy.table, request));
    const graph = shapedBy && fields ? buildGraph(name, shapedBy.sinksFor(fields), { rewrite }) : declared;
    const job = { ...this.#jobOf(plan.path, graph, request), shape: fields && { declared, fields } };
    const result = await oversight.oversee(job, (given) => this.#run(given, request, beforeCommit));
    if (result.skipped) await beforeCommit((owner) => countAt(graph, result, owner) as number, undefined);
    events.addFlow(plan, result);
  }

  doErrand(errand: Errand): Promise<unknown> {
    const { oversight, outline } = this.#setup;
    return oversight.delegate?.(errand, outline) ?? errand.perform(errand.context);
  }

  async readRows(endpoint: Endpoint, request: FlowRequest): Promise<Row[]> {
    const rows: Row[] = [];
    await this.#run(this.#jobOf("items", graphOfItems(endpoint, rows), request), request);
    return rows;
  }

  refuseOpenTransaction(): void {
    this.#retained.refuseOpenTransaction();
  }

  async close(): Promise<void> {
    await Promise.all([this.#retained.close(), ...this.#idleEngines.splice(0).map((engine) => engine.close())]);
  }

  #jobOf(task: string, graph: Graph, { values, pauseTimeout }: FlowRequest): FlowJob {
    const surroundings = { parameters: values, folder: this.#setup.folder };
    return { task, graph, surroundings, pauseTimeout, recover: (paths) => this.#recover(paths) };
  }

  async #run(job: FlowJob, request: FlowRequest, beforeCommit?: BeforeCommit): Promise<FlowResult> {
    const { options, watching, outline, footprints } = this.#setup;
    const { graph, surroundings } = job;
    const bindings = await bind(graph, surroundings, request.databases as Databases);
    job.onBound?.(bindings);
    footprints.noteInputs(request.values, flowInputsOf(graph, bindings.sources, outline));
    const memoryLimit = Math.ceil(this.#memoryLimit * request.memoryShare);
    const context = new ExecutionContext(
      tuningOf({ ...options, memoryLimit }),
      request.signal,
      options.onProgress,
      this.#idleEngines.pop(),
    );
    let hasSucceeded = false;
    try {
      if (!this.#plans.has(graph)) context.clearAbandonedSpills();
      await watching.onDestinations?.(pathsOf(bindings.destinations));
      await this.#recover([...pathsOf(bindings.sources), ...pathsOf(bindings.destinations)]);
      const plans = this.#plans.get(graph) ?? new PlanCache(graph);
      this.#plans.set(graph, plans);
      const facts = await untilAborted(probe(graph, bindings, context, true, plans.shadowedGlobals), context.signal);
      const compiled = plans.compile(facts, {
        optimize: flagOf("optimize", options.optimize),
        memoryLimit: context.memoryLimit,
      });
      const bytes = [...bindings.sources.keys()].reduce(
        (sum, id) => sum + (facts.endpoints.get(id)?.bytes ?? Infinity),
        0,
      );
      const countIn = (stages: Stages) => (node: object) =>
        stages.tallies.get(
          graph.steps.findIndex(({ behavior }) => behavior.counts === node),
          TALLIES.in,
        );
      const planned = { compiled, facts, bindings: { ...bindings, reusesCode: bytes < SMALL_INPUT_BYTES }, context };
      const result = await carryOut(
        job,
        planned,
        (stages) => beforeCommit && ((file) => beforeCommit(countIn(stages), file)),
      );
      hasSucceeded = true;
      return result;
    } finally {
      await context.close(hasSucceeded ? (engine) => this.#idleEngines.push(engine) : undefined);
    }
  }

  async #recover(paths: readonly string[]): Promise<void> {
    for (const path of paths) {
      if (!this.#recoveries.has(dirname(path))) this.#recoveries.set(dirname(path), recover([path]));
      await this.#recoveries.get(dirname(path));
    }
  }
}
