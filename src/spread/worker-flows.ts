// Does a data flow's jobs on a worker, with the plan that it makes of its own copy of the flow.
import { randomUUID } from "node:crypto";
import { stat } from "node:fs/promises";
import { type Compiled, compile } from "../../compiler/compile.js";
import type { Graph } from "../../compiler/graph/graph.js";
import { withTaps, withViewersOpen } from "../../compiler/graph/taps.js";
import { withPinned } from "../../compiler/spread/pinning.js";
import { diagnosticOf, RunError } from "../../dsl/errors.js";
import type { Bindings } from "../../runtime/execution/bindings.js";
import { ExecutionContext } from "../../runtime/execution/context.js";
import type { Engine } from "../../runtime/execution/engine.js";
import { asStep } from "../../runtime/execution/step-errors.js";
import type { SourceConnector } from "../../runtime/plan/connectors.js";
import type { StepId } from "../../runtime/plan/plan.js";
import { LegJob } from "../../runtime/spread/leg-job.js";
import { StagedWork } from "../../runtime/spread/staged-work.js";
import { StagingWriter } from "../../runtime/spread/staging-file.js";
import type { Resolver } from "../../runtime/workflow/values/resolver.js";
import { bind } from "../run/bind.js";
import { Databases } from "../run/databases.js";
import { type RunOptions, tuningOf } from "../run/options.js";
import type { FlowSetting, JobProgress, Orders, OrdersOf, SharedFile } from "./orders.js";
import { placeOfDatabase } from "./shipping.js";

interface Attempt {
  readonly graph: Graph;
  readonly values: Resolver;
  /** The path of its orders, and its index in them. */
  readonly orders: string;
  readonly index: number;
  readonly signal: AbortSignal;
  onProgress(progress: JobProgress): void;
}

export class WorkerFlows {
  readonly #options: RunOptions;
  #engine: Engine | undefined;
  /** The jobs of a wave mostly come one after another. */
  #latest: { readonly orders: string; readonly compiled: Compiled } | undefined;

  constructor(options: RunOptions) {
    this.#options = options;
  }

  survey({ flow, jobs }: Orders<"survey">, attempt: Attempt): Promise<OrdersOf["survey"]["result"]> {
    const { source, file } = jobs[attempt.index];
    return this.#with(flow, attempt, source, [file], async ({ sources }, context) => {
      // If what is wrong with it is real, the job that reads it will say so in its turn.
      const found = await sources
        .get(source)
        ?.ranges?.survey(file, context)
        .catch((error) => (error instanceof RunError ? undefined : Promise.reject(error)));
      return found ?? null;
    });
  }

  runLeg({ flow, jobs, done }: Orders<"leg">, attempt: Attempt): Promise<OrdersOf["leg"]["result"]> {
    const { files = [], ...part } = jobs[attempt.index];
    const { plan } = this.#compiled(flow, attempt);
    const { from, phase } = flow.spread.legs[part.leg];
    const origin = plan.stages[plan.phases[phase].origin];
    const source = from === "origin" && origin.kind === "source" ? origin.steps[0] : undefined;
    let progress: JobProgress = { rows: 0, bytes: 0 };
    const onProgress = ({ rows, bytes }: JobProgress) => {
      progress = { rows, bytes };
      attempt.onProgress(progress);
    };
    return this.#with(flow, { ...attempt, onProgress }, source, files, async (bindings, context) => {
      const sources = new Map(bindings.sources);
      for (const [id, connector] of sources)
        sources.set(id, await asStep(plan.steps[id], () => readerOf(connector, files, context)));
      const path = `${attempt.orders}-${attempt.index}-${randomUUID()}`;
      const staging = new StagingWriter(context.heap, path);
      try {
        const work = new StagedWork(context, plan, flow.spread, done);
        const outcome = await new LegJob(work, part, { ...bindings, sources }, staging).run();
        const error = outcome.error && attempt.values.inputs.secrets.maskError(new RunError(outcome.error));
        const staged = await staging.finish({ ...outcome, error: error && diagnosticOf(error) });
        return { staged, isStopped: error !== undefined, progress };
      } finally {
        await staging.close();
      }
    });
  }

  async close(): Promise<void> {
    await this.#engine?.close();
  }

  #compiled(flow: FlowSetting, { graph, orders }: Attempt): Compiled {
    if (this.#latest?.orders !== orders) {
      const tapped = withTaps(flow.hasOpenViewers ? withViewersOpen(graph) : graph, flow.taps ?? []);
      this.#latest = { orders, compiled: compile(withPinned(tapped, flow.pinned ?? []), flow.facts, flow.compiling) };
    }
    return this.#latest.compiled;
  }

  /** Binds only the one source that a job reads, and makes sure that it is the submitter's. */
  async #with<Result>(
    flow: FlowSetting,
    { graph, values, signal, onProgress }: Attempt,
    source: StepId | undefined,
    files: readonly SharedFile[],
    work: (bindings: Bindings, context: ExecutionContext) => Promise<Result>,
  ): Promise<Result> {
    const surroundings = { parameters: values, folder: flow.folder };
    const databases = new Databases(surroundings);
    const { threads, memoryLimit } = this.#options;
    const context = new ExecutionContext(
      tuningOf({ ...flow.tuning, threads, memoryLimit }),
      signal,
      onProgress,
      this.#engine,
    );
    let isFit = false;
    this.#engine = undefined;
    try {
      const bindings = await bind(graph, surroundings, databases, ({ id }) => id === source);
      const check = async () => {
        if (source !== undefined)
          await asStep(graph.steps[source], () =>
            requireSame(bindings.sources.get(source), flow.databases.get(source), files),
          );
      };
      await check();
      const result = await work({ ...bindings, usings: flow.usings, startTime: flow.startTime }, context);
      await check();
      isFit = !Object(result).isStopped;
      return result;
    } finally {
      await Promise.all([databases.close(), context.close(isFit ? (engine) => (this.#engine = engine) : undefined)]);
    }
  }
}

/** A connector that gives only a job's share. */
async function readerOf(
  connector: SourceConnector,
  files: readonly SharedFile[],
  context: ExecutionContext,
): Promise<SourceConnector> {
  if (!connector.readsByFile) return connector.probe(context).then(() => connector);
  context.expectBytes(files.reduce((sum, { size = 0, range }) => sum + (range ? range.end - range.start : size), 0));
  const { paths, format } = connector;
  return {
    paths,
    format,
    probe: () => connector.probe(context),
    partitions: () => files,
    read: (file, request) => connector.read(file, request),
  };
}

async function requireSame(
  connector: SourceConnector | undefined,
  database: string | undefined,
  files: readonly SharedFile[],
): Promise<void> {
  const own = placeOfDatabase(connector);
  if (own !== database) {
    const hint =
      "Give the worker the same connection, user and options, by its environment, --param or --connection, with a host that is not a loopback address.";
    throw new RunError({
      code: "source_differs",
      reason: `Its connection leads to ${own}, and the run's to ${database}.`,
      hint,
    });
  }
  for (const { name, path, size, modified } of files) {
    const stats = await stat(path).catch(() => undefined);
    if (stats !== undefined && stats.size === size && Math.floor(stats.mtimeMs) === modified) continue;
    const reason = stats
      ? "The file has changed since the run began, or is another file on this machine."
      : `There is no ${path} on this machine.`;
    const hint = "Every machine must see the same inputs at the same paths, and nothing may be writing to them.";
    throw new RunError({ code: "source_differs", reason, file: name, hint });
  }
}
