// What a dry run leaves out, and what it must refuse. Both follow from the effects that steps and sources declare.
import type { Facts } from "../../compiler/compile.js";
import type { Graph, Step } from "../../compiler/graph/graph.js";
import type { UnwrittenSpec } from "../../dsl/endpoints/endpoint.js";
import { CompileError } from "../../dsl/errors.js";
import type { StepNode } from "../../dsl/steps/nodes.js";
import { listed } from "../../dsl/wording.js";
import type { Bindings } from "../../runtime/execution/bindings.js";
import { FlowRun } from "../../runtime/execution/flow-run.js";
import type { Surroundings } from "../run/connector-settings.js";
import type { RunOptions } from "../run/options.js";
import { resultOf } from "../run/report.js";
import { roleOf, standingIn } from "../run/stand-in-nodes.js";
import { withPlan } from "../run/with-plan.js";

export interface DryRun {
  readonly options: RunOptions;
  readonly bindings?: Partial<Bindings>;
  assume?(facts: Facts): Facts;
}

/** @param written Undefined for a second mention of a reference, which is a step only in some variants. */
export function harmless(
  node: StepNode,
  written: Step | undefined,
  allow: readonly string[],
  digest: UnwrittenSpec["digest"],
): StepNode {
  if (roleOf(node) === "destination")
    return standingIn(node, {
      kind: "unwritten",
      real: node.kind === "destination" ? node.endpoint.spec : undefined,
      digest,
    });
  if (!written?.behavior.effects.hasSideEffects || allow.includes(written.name)) return node;
  const { changes, expands } = written.behavior;
  if (changes?.length === 0 && !expands)
    return { ...node, kind: "skipped", options: { onError: node.options.onError } };
  throw mayHaveEffects(written);
}

export const skippedIn = ({ steps }: Graph): string[] =>
  steps.flatMap(({ name, kind }) => (kind === "skipped" ? name : []));

export const noteOnSkipped = (names: readonly string[]): string[] =>
  names.length > 0 ? [`Left out for their side effects: ${listed(names)}.`] : [];

function mayHaveEffects({ name, location }: Pick<Step, "name" | "location">): CompileError {
  return new CompileError({
    code: "side_effects",
    reason: "It may have side effects, and the rows cannot be known without running it.",
    hint: `If running it does no harm, say so with --allow ${JSON.stringify(name)}, or { allow }.`,
    step: name,
    location,
  });
}

export function runDry(
  graph: Graph,
  surroundings: Surroundings,
  { options, bindings: extra, assume }: DryRun,
  allow: readonly string[],
) {
  return withPlan({ graph: { ...graph, allowed: allow }, surroundings }, options, {
    isRun: true,
    assume,
    onBound({ sources }) {
      for (const [id, source] of sources)
        if (source.mayHaveEffects && !allow.includes(graph.steps[id].name)) throw mayHaveEffects(graph.steps[id]);
    },
    async use({ compiled, bindings, context }) {
      const flowRun = new FlowRun(context, compiled.plan, { ...bindings, ...extra });
      await flowRun.run();
      return { compiled, result: resultOf(compiled, flowRun.stages, context) };
    },
  });
}
