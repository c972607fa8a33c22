// Lets a watcher see the rows of an output. A tap only copies rows, so the flow gives what it would without one.
import type { Schema } from "../../dsl/columns/column-type.js";
import { layoutOf } from "../../runtime/batch/record-layout.js";
import { code } from "../codegen/code.js";
import { emitRecord } from "../formats/batch.js";
import { type Behavior, type Graph, namesOf, type Step, type Tap } from "./graph.js";

/** Adds a step for each tap, after all the others, which keep their ids. */
export function withTaps(graph: Graph, taps: readonly Tap[]): Graph {
  const added = taps.map(({ edge, columns, limit, keysOf }, index): Step => {
    const id = graph.steps.length + index;
    const { name, location, declared: watched } = graph.steps[edge.step];
    const behavior = Object.freeze(keysOf === undefined ? tapping(columns, limit) : keying(graph.steps[keysOf]));
    const declared = { kind: "viewer", node: watched.node, steps: [id], outputs: {} } as const;
    const about = { id, kind: "tap", role: "tap on", name, location, declared } as const;
    return { ...about, inputs: [edge], using: {}, behavior, calls: [], live: {}, reads: [...behavior.needs(() => [])] };
  });
  return { ...graph, steps: [...graph.steps, ...added], taps: [...(graph.taps ?? []), ...taps] };
}

/** Makes each viewer a tap too. Its place among the steps holds back the ones after it. */
export function withViewersOpen(graph: Graph): Graph {
  function opened(step: Step): Step {
    const { outputs } = step.behavior;
    const tap = tapping(outputs.main, undefined);
    const emit: Behavior["emit"] = (context, [input]) => ({ ...tap.emit?.(context, [input]), main: input });
    return { ...step, behavior: Object.freeze({ ...step.behavior, ...tap, outputs, emit }) };
  }
  return {
    ...graph,
    hasOpenViewers: true,
    steps: graph.steps.map((step) => (step.kind === "viewer" ? opened(step) : step)),
  };
}

/** It waits as its join does, and so is in the same phases. */
function keying({ behavior: join }: Step): Behavior {
  const layout = layoutOf([], { keyed: true });
  return {
    ...tapping([], undefined),
    waitsFor: join.waitsFor,
    needs: () => join.needs(() => []),
    operator: () => ({ kind: "tap", settings: { layout } }),
    emit({ segment, toOperator }, [input]) {
      join.emitKey?.(segment, input, toOperator(), layout);
      return {};
    },
  };
}

function tapping(columns: Schema, limit: number | undefined): Behavior {
  const layout = layoutOf(columns);
  return {
    outputs: {},
    blocking: "non-blocking",
    effects: {},
    callbacks: [],
    needs: () => namesOf(columns),
    operator: () => ({ kind: "tap", settings: { layout } }),
    emit({ segment, toOperator }, [input]) {
      let { guard } = input;
      if (limit !== undefined) {
        guard = segment.variable("isSampled", false);
        segment.add(input.guard, code`${guard} = ${segment.counterOf(input.guard)} <= ${limit};`);
      }
      emitRecord(segment, { ...input, guard }, toOperator(), layout);
      return {};
    },
  };
}
