// One data flow's run on workers: its legs, as soon as those that they need are done, and then the final job.
import { join } from "node:path";
import type { Spread } from "../../compiler/spread/spread-plan.js";
import { findFiles, hasChanged } from "../../runtime/connectors/input-files.js";
import { changed } from "../../runtime/connectors/read-errors.js";
import { asStep } from "../../runtime/execution/step-errors.js";
import type { SourceConnector } from "../../runtime/plan/connectors.js";
import { isReplay, type Leg } from "../../runtime/plan/spread.js";
import { operatorsOfFinalJob, runFinalJob } from "../../runtime/spread/final-job.js";
import { StagedWork } from "../../runtime/spread/staged-work.js";
import type { StagedJob } from "../../runtime/spread/staging-file.js";
import { pathOfEndpoint } from "../../runtime/workflow/targets.js";
import type { FlowJob, PlannedFlow } from "../run/flow-job.js";
import type { RunOptions } from "../run/options.js";
import type { FlowResult } from "../run/report.js";
import type { Cluster, Wave } from "./cluster.js";
import { fingerprintOfFlow } from "./fingerprint.js";
import { settingOfFlow } from "./flow-setting.js";
import { removedJob } from "./job-errors.js";
import { MergedProgress } from "./merged-progress.js";
import {
  type FlowSetting,
  type JobKind,
  type LegAssignment,
  type Orders,
  type OrdersOf,
  type SharedFile,
  writeShared,
} from "./orders.js";
import { jobSizeFor } from "./plan-spread.js";
import { sharedFileOf, sharesOf } from "./shares.js";

const MOST_BUCKETS = 256;

type LegResult = OrdersOf["leg"]["result"];

interface Venue {
  readonly cluster: Cluster;
  readonly workers: number;
  /** The flow's own, in the shared folder. */
  readonly folder: string;
  readonly options: RunOptions;
}

export class SpreadFlow {
  readonly #job: FlowJob;
  readonly #planned: PlannedFlow;
  readonly #spread: Spread;
  readonly #venue: Venue;
  readonly #flow: FlowSetting;
  readonly #fingerprint: string;
  readonly #buckets: number;
  readonly #done: (readonly StagedJob[] | undefined)[] = [];
  /** The first phase that is known to fail. Those before it go on, as one of them may fail first. */
  #lastPhase = Infinity;
  #waveCount = 0;
  #jobCount = 0;

  constructor(job: FlowJob, planned: PlannedFlow, spread: Spread & Pick<FlowSetting, "compiling">, venue: Venue) {
    this.#job = job;
    this.#planned = planned;
    this.#spread = spread;
    this.#venue = venue;
    this.#flow = settingOfFlow(job, planned, spread, venue.options);
    this.#fingerprint = fingerprintOfFlow(job.shape?.declared ?? job.graph);
    const bytes = [...planned.facts.endpoints.values()].reduce((sum, facts) => sum + (facts.bytes ?? 0), 0);
    this.#buckets = Math.min(MOST_BUCKETS, Math.max(venue.workers, this.#jobsFor(bytes)));
  }

  async run(): Promise<FlowResult> {
    for (;;) {
      const jobs: LegAssignment[] = [];
      for (const leg of this.#readyLegs()) jobs.push(...(await this.#jobsOf(leg)));
      const progress = new MergedProgress(this.#spread, jobs, this.#planned.context.onProgress);
      const onPoll: Wave<LegResult>["onPoll"] = (results, running) => {
        progress.report(results, running);
        return this.#needless(jobs, results);
      };
      const result = await this.#submit(
        { kind: "leg", flow: this.#flow, jobs, done: this.#done },
        onPoll,
        async (results) => {
          progress.report(results, new Map());
          await this.#requireSameFiles(jobs);
          this.#accept(jobs, results);
          return this.#readyLegs().length === 0 ? this.#finish() : undefined;
        },
      );
      if (result !== undefined) return result;
    }
  }

  #readyLegs(): number[] {
    const isReady = ({ phase, needs }: Leg, leg: number) =>
      !this.#done[leg] && phase <= this.#lastPhase && needs.every((need) => this.#done[need]);
    return this.#spread.spread.legs.flatMap((leg, index) => (isReady(leg, index) ? index : []));
  }

  #jobsFor(bytes: number): number {
    return Math.max(1, Math.round(bytes / jobSizeFor(bytes, this.#venue.workers, this.#venue.options)));
  }

  async #jobsOf(leg: number): Promise<LegAssignment[]> {
    const { plan } = this.#spread.compiled;
    const { legs, feeds } = this.#spread.spread;
    const { from, phase } = legs[leg];
    const { origin } = plan.phases[phase];
    const { kind, steps } = plan.stages[origin];
    const some = (jobs: number) =>
      Array.from({ length: jobs }, (_, job) => ({ leg, job, jobs, buckets: this.#buckets }));
    if (isReplay(from)) return some(this.#done[from.leg]?.length as number);
    if (from !== "origin") return some(this.#buckets);
    if (kind === "sort") {
      const runs = feeds.flatMap((feed) => (feed.stage === origin ? (this.#done[feed.leg] ?? []) : []));
      return some(this.#jobsFor(runs.reduce((sum, { shuffledBytes }) => sum + shuffledBytes, 0)));
    }
    if (kind !== "source") return some(1);
    const shares = await asStep(plan.steps[steps[0]], () => this.#sharesOf(steps[0]));
    return some(shares.length).map((part, job) => ({ ...part, files: shares[job] }));
  }

  async #sharesOf(source: number): Promise<SharedFile[][]> {
    const { bindings, context } = this.#planned;
    const connector = bindings.sources.get(source) as SourceConnector;
    if (!connector.readsByFile) {
      const { parameters, folder } = this.#job.surroundings;
      const { endpoint } = this.#job.graph.steps[source].behavior;
      const path = endpoint && parameters.resolve(pathOfEndpoint(endpoint));
      return [await Promise.all((typeof path === "string" ? await findFiles(path, folder) : []).map(sharedFileOf))];
    }
    const bytes = (connector.partitions() as SharedFile[]).reduce((sum, { size = 0 }) => sum + size, 0);
    return sharesOf(connector, context, jobSizeFor(bytes, this.#venue.workers, this.#venue.options), (ranges) => {
      const jobs = ranges.map((file) => ({ source, file }));
      return this.#submit({ kind: "survey", flow: this.#flow, jobs }, undefined, (results) =>
        jobs.map((_, index) => results.get(index) ?? null),
      );
    });
  }

  async #submit<Kind extends JobKind, Next>(
    orders: Orders<Kind>,
    onPoll: Wave<OrdersOf[Kind]["result"]>["onPoll"],
    next: (results: ReadonlyMap<number, OrdersOf[Kind]["result"]>) => Next | Promise<Next>,
  ): Promise<Next> {
    const path = join(this.#venue.folder, String(++this.#waveCount));
    await writeShared(path, orders);
    const [{ signal }, count] = [this.#planned.context, orders.jobs.length];
    this.#jobCount += count;
    return this.#venue.cluster.run(
      {
        name: orders.kind,
        orders: path,
        fingerprint: this.#fingerprint,
        count,
        signal,
        onPoll,
        pauseTimeout: this.#job.pauseTimeout,
      },
      next,
    );
  }

  /** A wave's jobs are in the order of their rows, so those after one that was stopped cannot have the first failure. */
  #needless(jobs: readonly LegAssignment[], results: ReadonlyMap<number, LegResult>): number[] {
    const first = jobs.findIndex((_, index) => results.get(index)?.isStopped);
    return first < 0 ? [] : [...jobs.keys()].filter((index) => index > first && !results.has(index));
  }

  /** Workers go by a file's size and modification time, which are all that machines are sure to agree on. */
  async #requireSameFiles(jobs: readonly LegAssignment[]): Promise<void> {
    const { plan } = this.#spread.compiled;
    const checked = new Set<string>();
    for (const { leg, files = [] } of jobs) {
      const { origin } = plan.phases[this.#spread.spread.legs[leg].phase];
      await asStep(plan.steps[plan.stages[origin].steps[0]], async () => {
        for (const file of files) {
          const key = `${leg} ${file.path}`;
          if (!checked.has(key) && (await hasChanged(file))) throw changed(file);
          checked.add(key);
        }
      });
    }
  }

  #accept(jobs: readonly LegAssignment[], results: ReadonlyMap<number, LegResult>): void {
    const { legs } = this.#spread.spread;
    for (const [index, { leg }] of jobs.entries()) {
      const result = results.get(index);
      if (result === undefined) throw removedJob();
      this.#done[leg] = [...(this.#done[leg] ?? []), result.staged];
      if (!result.isStopped) continue;
      this.#lastPhase = legs[leg].phase;
      return;
    }
  }

  async #finish(): Promise<FlowResult> {
    const { compiled, spread } = this.#spread;
    const work = new StagedWork(this.#planned.context, compiled.plan, spread, this.#done);
    const result = await this.#planned.finish(compiled, {
      operatorFor: operatorsOfFinalJob(work),
      moveRows: (stages) => runFinalJob(work, stages),
    });
    return { ...result, jobs: this.#jobCount };
  }
}
