import type { GivenOptions, NodeOf } from "../../dsl/steps/nodes.js";
import { layoutOf } from "../../runtime/batch/record-layout.js";
import { emitRecord } from "../formats/batch.js";
import { type Behavior, keeping, type Step } from "../graph/graph.js";
import type { StepCheck } from "../graph/step-check.js";

export function describePercentageSampling(
  { percentage, options }: NodeOf<"percentageSampling">,
  check: StepCheck,
): Behavior {
  return sampling("percentageSampling", { percentage }, options, check);
}

export function describeRowSampling({ count, options }: NodeOf<"rowSampling">, check: StepCheck): Behavior {
  return sampling("rowSampling", { count }, options, check);
}

/** The operator only picks each record's output, so both outputs have one layout. */
function sampling(
  kind: "percentageSampling" | "rowSampling",
  size: object,
  { seed }: GivenOptions,
  check: StepCheck,
): Behavior {
  check.options(["seed", "unselected"]);
  const hasUnselected = check.choice("unselected", ["discard", "redirect"]) === "redirect";
  const outputLayout = (step: Step) => layoutOf(keeping(check.input, step.reads));
  check.using = Object.freeze({ ...size, seed });
  return {
    outputs: { main: check.input, ...(hasUnselected && { unselected: check.input }) },
    blocking: kind === "rowSampling" ? "blocking" : "non-blocking",
    effects: { varies: seed === undefined ? "has no seed" : undefined },
    callbacks: [],
    changes: [],
    outputLayout,
    runValues: seed === undefined ? () => ({ seed: Math.floor(Math.random() * 2 ** 31) }) : undefined,
    needs: (wanted) => [...wanted("main"), ...wanted("unselected")],
    operator: () => ({ kind, settings: {} }),
    emit({ segment, step, toOperator }, [input]) {
      emitRecord(segment, input, toOperator(), outputLayout(step));
      return {};
    },
  };
}
