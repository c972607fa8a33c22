// Reads the rows at one step, and no further than its watcher wants.
import type { Facts } from "../../compiler/compile.js";
import { type Edge, type Graph, onErrorPaths, type Step } from "../../compiler/graph/graph.js";
import { withTaps } from "../../compiler/graph/taps.js";
import type { Schema } from "../../dsl/columns/column-type.js";
import { didYouMean } from "../../dsl/did-you-mean.js";
import { CompileError } from "../../dsl/errors.js";
import { branchName, type StepNode } from "../../dsl/steps/nodes.js";
import type { Watcher } from "../../runtime/operators/operator.js";
import { showValue } from "../../runtime/values/problem.js";
import type { RunOptions } from "../run/options.js";
import { roleOf } from "../run/stand-in-nodes.js";
import { type DryFlow, stepNamed } from "./dry-flow.js";
import { noteOnSkipped, skippedIn } from "./harmless.js";

/** Lookups are planned for this many rows, so that a large reference is not read whole for the sake of one page. */
const ROWS_LIKELY_SEEN = 500;

interface Preview {
  /** What was taken for granted, and last where the rows are. */
  readonly heading: readonly string[];
  readonly columns: Schema;
  watch(watcher: Watcher, options: RunOptions): Promise<void>;
}

/** Without a step, it is of the rows that reach the first destination, other than rejects. */
export function previewOf(flow: DryFlow, stepName: string | undefined, output: string | undefined): Preview {
  const name = stepName ?? firstEndOf(flow.graph).name;
  // A lookup's reference is shown as any table would be.
  const vary = (node: StepNode, own: string) =>
    own === name && node.kind === "source" ? { ...node, reference: undefined } : node;
  const graph = flow.graphOf({ upTo: name, vary });
  const { edge, words } = edgeOf(stepNamed(graph, name) as Step, output);
  const columns = graph.steps[edge.step].behavior.outputs[edge.port];
  const tapped = withTaps(graph, [{ edge, columns }]);
  return {
    heading: [...flow.assumptions, ...noteOnSkipped(skippedIn(graph)), `${flow.path}: ${words}`],
    columns,
    async watch(watcher, options) {
      const watchers = new Map([[graph.steps.length, { ...watcher, isInNoHurry: true }]]);
      await flow.run(tapped, { options, bindings: { watchers }, assume: (facts) => forFewRows(facts, graph, edge) });
    },
  };
}

function firstEndOf(graph: Graph): Step {
  const takesRejects = onErrorPaths(graph);
  const ends = graph.steps.filter(
    ({ role, kind, declared }) => !role && (kind === "discard" || roleOf(declared.node) === "destination"),
  );
  const rank = ({ id, kind }: Step) => (takesRejects[id] ? 2 : kind === "discard" ? 1 : 0);
  return ends.toSorted((one, other) => rank(one) - rank(other))[0];
}

function edgeOf({ name, location, declared, inputs }: Step, output: string | undefined): { edge: Edge; words: string } {
  // A cache's output is a table, which has no rows to pass on.
  const outputs = Object.entries(declared.outputs).filter(([, { port }]) => port !== "table");
  const names = outputs.map(([port]) => branchName(port));
  const index = output === undefined ? names.findIndex((own) => own !== "errors") : names.indexOf(output);
  if (index >= 0) {
    const words =
      names[index] === "main"
        ? `the rows of ${showValue(name)}`
        : `the ${showValue(names[index])} rows of ${showValue(name)}`;
    return { edge: outputs[index][1], words };
  }
  if (output === undefined) return { edge: inputs[0], words: `the rows that reach ${showValue(name)}` };
  const hint = names.length > 0 ? didYouMean(output, names) : "Leave out --output to see the rows that reach it.";
  throw new CompileError({
    code: "missing_output",
    reason: `It has no output ${showValue(output)}.`,
    hint,
    step: name,
    location,
  });
}

/** The sources whose rows stream to an edge will be read only in part. */
function forFewRows(facts: Facts, { steps }: Graph, edge: Edge): Facts {
  const endpoints = new Map(facts.endpoints);
  const streaming = new Set([edge.step]);
  for (const id of streaming) {
    const [{ behavior, inputs, kind }, known] = [steps[id], endpoints.get(id)];
    if (kind === "source" && known)
      endpoints.set(id, { ...known, rows: Math.min(known.rows ?? Infinity, ROWS_LIKELY_SEEN) });
    if (behavior.blocking !== "blocking") for (const { step } of inputs) streaming.add(step);
  }
  return { ...facts, endpoints };
}
