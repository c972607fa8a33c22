import type { Compiled } from "../../compiler/compile.js";
import { segmentsInOrder } from "../../compiler/explain/segment-order.js";
import type { Graph } from "../../compiler/graph/graph.js";
import { misuse } from "../../dsl/errors.js";
import { branchName } from "../../dsl/steps/nodes.js";
import type { Ref } from "../../dsl/workflow/ref.js";
import type { ExecutionContext } from "../../runtime/execution/context.js";
import type { Stages } from "../../runtime/execution/stages.js";
import type { Tallies } from "../../runtime/execution/tallies.js";
import { APPLIED_OUTCOMES } from "../../runtime/plan/dimension.js";
import { type StepId, type StepInfo, TALLIES } from "../../runtime/plan/plan.js";
import type { RowCounts } from "../../runtime/plan/row-counts.js";

/** What became of one step's rows: `rowsIn + added = rowsOut + filtered + rejected + merged`. */
export interface StepReport extends RowCounts {
  readonly name: string;
  readonly kind: string;
  /** Rows by output: `main`, `noMatch`, `errors`, or a split's cases. */
  readonly outputs: Readonly<Record<string, number>>;
  /** For a load of a dimension: how many of its rows were `new`, `unchanged`, `type1`, `type2`, `inferred` or `deleted`. */
  readonly outcomes?: Readonly<Record<string, number>>;
  /** For a sampling step: the seed that repeats its sample. */
  readonly seed?: number;
  /** The segment that it ran in, as `explain` numbers them, or null if it has no generated code. */
  readonly segment: number | null;
  /** Time at work, on all threads together. Fused steps cannot be timed apart, so each has its segment's. */
  readonly milliseconds: number;
}

/** What a run of a data flow did. */
export interface RunReport {
  readonly name: string;
  readonly milliseconds: number;
  /** How many threads were used, the calling one included. */
  readonly threads: number;
  readonly spilledBytes: number;
  readonly steps: readonly StepReport[];
  /** With `redis`: how many jobs workers were given. */
  readonly jobs?: number;
  /** Set if `ifChanged` found nothing to do. The counts are then those of the run that made the outputs. */
  readonly skipped?: true;
  /** Why `ifChanged` let it run. */
  readonly ranBecause?: string;
  /**
   * The value that the run gave a `rowCount` step's Ref.
   * @example const counted = flow.rowCount(); (await run(dataFlow("load", [counted.to(out)]))).value(counted.count);
   */
  value(count: Ref<number>): number;
}

/** All of a report that comes of the run itself. */
export type FlowResult = Omit<RunReport, "name" | "milliseconds" | "value">;

export function resultOf(
  { graph, plan }: Compiled,
  { tallies, operators }: Pick<Stages, "tallies" | "operators">,
  { pool, spilledBytes }: ExecutionContext,
): FlowResult {
  const segments = segmentsInOrder(plan);
  const steps = plan.steps.flatMap((step, id): StepReport[] => {
    const { name, kind, hidden, parts, outputs } = step;
    if (hidden) return [];
    const count = (tally: string) => sum(parts.map((part) => tallies.get(part, tally)));
    const ports = Object.entries(outputs).map(([port, { step, name }]) => [branchName(port), tallies.get(step, name)]);
    const own = operators.filter((_, index) => plan.stages[index].steps.includes(id));
    const seed = own.find((operator) => operator.seed !== undefined)?.seed;
    const { database } = graph.steps[id].behavior;
    return [
      {
        name,
        kind,
        ...countsOf(id, step, tallies),
        outputs: Object.fromEntries(ports),
        ...(database?.does === "load" && database.dimension && { outcomes: outcomesOf(count) }),
        ...(seed !== undefined && { seed }),
        segment: segments.findIndex((segment) => segment.steps.includes(id)) + 1 || null,
        milliseconds: rounded(sum(own.map((operator) => operator.milliseconds ?? 0))),
      },
    ];
  });
  return { threads: pool.size, spilledBytes, steps };
}

export function countsOf(id: StepId, { parts, outputs }: Pick<StepInfo, "parts" | "outputs">, tallies: Tallies) {
  const count = (tally: string) => sum(parts.map((part) => tallies.get(part, tally)));
  const passed = Object.entries(outputs).map(([port, { step, name }]) =>
    port === "errors" ? 0 : tallies.get(step, name),
  );
  return {
    rowsIn: tallies.get(id, TALLIES.in),
    rowsOut: count(TALLIES.written) + sum(passed),
    filtered: count(TALLIES.filtered),
    rejected: count("errors"),
    merged: count(TALLIES.merged),
    added: count(TALLIES.added),
  };
}

/** The rows that passed a `rowCount` step, given what its Ref names. */
export function countAt(graph: Graph, { steps }: Pick<FlowResult, "steps">, owner: object): number | undefined {
  const counter = graph.steps.find(({ behavior }) => behavior.counts === owner);
  return steps.find(({ name }) => name === counter?.name)?.rowsIn;
}

export function reportOf(graph: Graph, result: FlowResult, milliseconds: number): RunReport {
  function value(count: Ref<number>): number {
    const rows = count?.source?.kind === "result" ? countAt(graph, result, count.source.owner) : undefined;
    if (rows !== undefined) return rows;
    throw misuse(value, "This is not the count of a rowCount step in this data flow.", "Give flow.rowCount().count.");
  }
  const report = { name: graph.name, milliseconds: rounded(milliseconds), ...result, value };
  // The rest is plain data, which can be copied and compared.
  return Object.defineProperty(report, "value", { enumerable: false });
}

/** The rows that were written and had no other outcome were unchanged. */
function outcomesOf(count: (tally: string) => number): Record<string, number> {
  const counts = Object.fromEntries(APPLIED_OUTCOMES.map((outcome) => [outcome, count(TALLIES.outcome + outcome)]));
  return { ...counts, unchanged: count(TALLIES.written) - sum(Object.values(counts)) };
}

const sum = (numbers: readonly number[]) => numbers.reduce((total, number) => total + number, 0);
export const rounded = (milliseconds: number) => Math.round(milliseconds * 10) / 10;
