// Shows the rows at each `.viewer()` during a real run. Only a run on a terminal loads this.
import type { Graph, Step } from "../../compiler/graph/graph.js";
import { withViewersOpen } from "../../compiler/graph/taps.js";
import { printable } from "../../dsl/wording.js";
import { cancelled } from "../../runtime/execution/step-errors.js";
import type { TextRow, Watcher } from "../../runtime/operators/operator.js";
import { inTurns, Turns } from "../../runtime/workflow/turns.js";
import type { FlowJob, Overseer } from "../run/flow-job.js";
import { ask } from "./ask.js";
import { PAGE_ROWS, pageOf } from "./row-page.js";

const PROMPT = "space: go on   d: detach   q: cancel the run ";

/** @param onViewer Is told when a viewer takes the terminal, and when it gives it back. */
export function viewers(cancel: () => void, onViewer?: (isOpen: boolean) => void): Overseer {
  const terminal = new Turns(1);
  /** A viewer stays detached in the later passes of a loop. */
  const detached = new Set<string>();
  const opened = new WeakMap<Graph, Graph>();

  function watcherOf({ task, surroundings }: FlowJob, { name, behavior }: Step): Watcher {
    const title = printable(`${task}: ${name}`);
    let shown = 0;
    async function show(rows: readonly TextRow[], signal: AbortSignal): Promise<void> {
      if (detached.has(title)) return;
      const page = pageOf(
        behavior.outputs.main,
        rows,
        shown + 1,
        process.stderr,
        surroundings.parameters.inputs.secrets,
      );
      shown += rows.length;
      onViewer?.(true);
      process.stderr.write(`\n${title}\n${page}`);
      const key = await ask(process.stderr, PROMPT, " dq", signal).finally(() => onViewer?.(false));
      if (key === "d") detached.add(title);
      if (key !== "q") return;
      cancel();
      throw cancelled();
    }
    return {
      async see(rows, signal) {
        const page: TextRow[] = [];
        const turn = () => inTurns([terminal], signal, () => show(page.splice(0), signal));
        for (const row of rows) {
          if (detached.has(title)) return;
          if (page.push(row) === PAGE_ROWS) await turn();
        }
        if (page.length > 0) await turn();
      },
    };
  }

  return (job, perform) => {
    const graph = opened.get(job.graph) ?? withViewersOpen(job.graph);
    opened.set(job.graph, graph);
    const own = graph.steps
      .filter(({ kind }) => kind === "viewer")
      .map((step) => [step.id, watcherOf(job, step)] as const);
    return perform({ ...job, graph, watchers: new Map([...(job.watchers ?? []), ...own]) });
  };
}
