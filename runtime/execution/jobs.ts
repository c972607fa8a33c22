import type { Block } from "../batch/block.js";
import type { Match, SearchJob } from "../fuzzy/rules.js";
import type { Searcher } from "../fuzzy/searcher.js";
import type { Heap } from "../memory/heap.js";
import { type FinishedGroups, GroupFinisher, type GroupsJob } from "../operators/aggregate/group-finisher.js";
import type { HandedOver } from "../operators/aggregate/group-table.js";
import { type MergeJob, mergeSlices, type SortRunJob, sortRun } from "../sorting/sort-jobs.js";
import type { Closures, CodeCache, Program } from "./program.js";
import { type SegmentJob, type SegmentResult, SegmentRunner } from "./segment-runner.js";

/** The work that any thread can do. Requests and results are plain data that refer to the heap by address. */
export interface Jobs {
  segment: { request: SegmentJob; result: SegmentResult };
  finishGroups: { request: GroupsJob; result: FinishedGroups };
  /** The result is empty on a thread that has met none of the step's rows. */
  handOverGroups: { request: { step: number }; result: HandedOver[] };
  sortRun: { request: SortRunJob; result: Block };
  mergeSlices: { request: MergeJob; result: Block };
  fuzzySearch: { request: SearchJob; result: Match[][] };
}

export type Job = { [Kind in keyof Jobs]: { kind: Kind; request: Jobs[Kind]["request"] } }[keyof Jobs];

type Result = Jobs[keyof Jobs]["result"];

/** Does jobs on one thread, and keeps that thread's instance of each segment. */
export class JobRunner {
  readonly #heap: Heap;
  readonly #program: Program;
  readonly #closures: Closures;
  readonly #code: CodeCache;
  readonly #finishers: GroupFinisher[] = [];
  readonly #segments: SegmentRunner[] = [];
  readonly #searchers: Searcher[] = [];

  constructor(heap: Heap, program: Program, closures: Closures, code: CodeCache) {
    this.#code = code;
    this.#heap = heap;
    this.#program = program;
    this.#closures = closures;
  }

  /** It waits only if it has code to load first. */
  run({ kind, request }: Job): Result | Promise<Result> {
    switch (kind) {
      case "segment":
        return this.#runSegment(request);
      case "finishGroups":
        this.#finishers[request.stage] ??= new GroupFinisher(this.#heap, this.#program.plan, request.stage);
        return this.#finishers[request.stage].finish(request);
      case "handOverGroups":
        return this.#segments.flatMap(({ groupTables }) => groupTables.get(request.step)?.handOver() ?? []);
      case "sortRun":
        return sortRun(this.#heap, request);
      case "mergeSlices":
        return mergeSlices(this.#heap, request);
      case "fuzzySearch":
        return this.#search(request);
    }
  }

  #runSegment(job: SegmentJob): SegmentResult {
    const heap = this.#heap;
    heap.account = job.account;
    try {
      this.#segments[job.stage] ??= new SegmentRunner(heap, this.#program, job.stage, this.#closures, this.#code);
      return this.#segments[job.stage].run(job);
    } finally {
      heap.account = 0;
    }
  }

  #search(job: SearchJob): Match[][] | Promise<Match[][]> {
    const searcher = this.#searchers[job.step];
    if (searcher) return job.questions.map((question) => searcher.search(question));
    return import("../fuzzy/searcher.js").then(({ Searcher }) => {
      this.#searchers[job.step] ??= new Searcher(job);
      return this.#search(job);
    });
  }
}
