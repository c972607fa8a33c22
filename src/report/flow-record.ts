// What the runs of one data flow came to. A million passes of a loop take no more memory here than one.
import type { Compiled } from "../../compiler/compile.js";
import type { Findings } from "../../compiler/explain/describe-flow.js";
import { type Edge, edgeKey, type Graph, keeping, namesOf, type Tap } from "../../compiler/graph/graph.js";
import { withTaps } from "../../compiler/graph/taps.js";
import { withUnusedPruned } from "../../compiler/passes/passes.js";
import type { ExecutionContext } from "../../runtime/execution/context.js";
import type { Stages } from "../../runtime/execution/stages.js";
import { Tallies } from "../../runtime/execution/tallies.js";
import type { TextRow, Watcher } from "../../runtime/operators/operator.js";
import type { Stage, StepId } from "../../runtime/plan/plan.js";
import type { Secrets } from "../../runtime/values/secrets.js";
import { countsOf, rounded } from "../run/report.js";

const LONGEST_SAMPLED_VALUE = 200;

/** Passes of a loop can have different plans, in which a segment is the same if it has the same steps. */
const keyOf = ({ steps, inputs }: Stage) => (steps.length > 0 ? steps.join() : `channel ${inputs[0]}`);

export class FlowRecord {
  /** The plan of its last run. */
  compiled: Compiled | undefined;
  readonly #tallies = new Tallies();
  readonly #segments = new Map<string, { milliseconds: number; peakBytes: number }>();
  readonly #samples = new Map<string, { columns: string[]; rows: TextRow[] }>();
  readonly #flow = { threads: 0, peakBytes: 0, spilledBytes: 0 };

  /** Gives the graph with a tap on each output, and their watchers. */
  sample(graph: Graph, limit: number, secrets: Secrets): { graph: Graph; watchers: Map<StepId, Watcher> } {
    const taps = tapsOn(graph, limit);
    const cut = (text: string) =>
      text.length > LONGEST_SAMPLED_VALUE ? `${secrets.mask(text).slice(0, LONGEST_SAMPLED_VALUE)}…` : text;
    const watchers = taps.map(({ edge, columns }, index): [StepId, Watcher] => {
      const rows: TextRow[] = [];
      this.#samples.set(edgeKey(edge), { columns: namesOf(columns), rows });
      function see(seen: Iterable<TextRow>): void {
        for (const row of rows.length < limit ? seen : [])
          if (rows.push(row.map((text) => text && cut(text))) === limit) return;
      }
      return [graph.steps.length + index, { see }];
    });
    return { graph: withTaps(graph, taps), watchers: new Map(watchers) };
  }

  add(compiled: Compiled, { tallies, operators }: Stages, { pool, heap, spilledBytes }: ExecutionContext): void {
    this.compiled = compiled;
    for (const entry of tallies.entries()) this.#tallies.add(...entry);
    for (const [index, { milliseconds = 0, peakBytes }] of operators.entries()) {
      if (peakBytes === undefined) continue;
      const key = keyOf(compiled.plan.stages[index]);
      const before = this.#segments.get(key) ?? { milliseconds: 0, peakBytes: 0 };
      this.#segments.set(key, {
        milliseconds: rounded(before.milliseconds + milliseconds),
        peakBytes: Math.max(before.peakBytes, peakBytes),
      });
    }
    const flow = this.#flow;
    flow.threads = Math.max(flow.threads, pool.size);
    flow.peakBytes = Math.max(flow.peakBytes, heap.mostUsed());
    flow.spilledBytes += spilledBytes;
  }

  findingsOn({ plan }: Compiled): Findings {
    const ownOutputs = (step: StepId, ports: readonly string[]) =>
      Object.fromEntries(ports.map((name) => [name, { step, name }]));
    return {
      flow: this.#flow,
      ofStep: ({ id, role, behavior }) =>
        countsOf(
          id,
          role ? { parts: [id], outputs: ownOutputs(id, Object.keys(behavior.outputs)) } : plan.steps[id],
          this.#tallies,
        ),
      ofOutput: (edge: Edge) => ({
        rows: this.#tallies.get(edge.step, edge.port),
        sample: this.#samples.get(edgeKey(edge)),
      }),
      ofSegment: (stage) => this.#segments.get(keyOf(plan.stages[stage])),
    };
  }
}

/**
 * Samples have the columns that the flow uses anyway, so that its plan stays as it is, or all where it uses none. Those
 * of a database would then be fetched and checked, which could fail it. A reference there may not be read at all.
 */
function tapsOn(graph: Graph, limit: number): Tap[] {
  const readsDatabase = graph.steps.some(({ behavior }) => behavior.database?.does === "read");
  return withUnusedPruned(graph).steps.flatMap(({ id, live, behavior: { outputs, database } }) =>
    Object.keys(outputs).flatMap((port) => {
      if (port === "table" || (database?.does === "read" && database.reference !== undefined)) return [];
      const why = port === "errors" ? namesOf(outputs.errors).filter((name) => name.startsWith("error_")) : [];
      const shown = live[port].length > 0 || readsDatabase ? live[port] : outputs[port];
      return { edge: { step: id, port }, columns: keeping(outputs[port], [...namesOf(shown), ...why]), limit };
    }),
  );
}
