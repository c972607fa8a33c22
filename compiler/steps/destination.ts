import type { NodeOf } from "../../dsl/steps/nodes.js";
import { layoutOf } from "../../runtime/batch/record-layout.js";
import { TALLIES } from "../../runtime/plan/plan.js";
import { ErrorRoute } from "../codegen/error-route.js";
import { columnOf, type Piece, type SpanCode, withValues } from "../codegen/row.js";
import { copyOf, emitRecord } from "../formats/batch.js";
import { emitLine, lineOf } from "../formats/delimited.js";
import type { Assembly } from "../graph/assembly.js";
import type { Behavior } from "../graph/graph.js";
import { inputOfRejects, plainColumns, withRejects } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";
import { checkTargets, converted, storing, writtenOrder } from "./destination-columns.js";
import { checkEndpoint, mayRefuseValues } from "./endpoints.js";
import { describeLoad, targetsOfLoad } from "./load.js";
import { emitWaiting, sentName, waitingLayout } from "./sifting.js";
import { LINE } from "./sort.js";

export function describeDestination(node: NodeOf<"destination">, check: StepCheck, { inputs }: Assembly): Behavior {
  check.options(["map", "only", "onError"]);
  const declared = checkEndpoint(node.endpoint, "destination", check);
  const endpoint = node.standIn ?? declared;
  const onError = check.failOrRedirect();
  if (endpoint.kind === "table") return describeLoad(endpoint, node.options, onError, check);
  const targets =
    declared.kind === "table"
      ? targetsOfLoad(declared, node.options, onError, check)
      : checkTargets("columns" in declared ? declared.columns : undefined, node.options, onError, check);
  const layout = layoutOf(targets);
  const sources = targets.flatMap(({ from }) => from ?? []);
  const outputs = withRejects({}, check, [onError, ...targets.map((target) => target.onError)]);
  const sifts = onError === "redirect" && mayRefuseValues(endpoint);
  const sent = targets.map(({ type }, index) => ({ name: sentName(index), type }));

  return {
    outputs,
    blocking: sifts ? "blocking" : "non-blocking",
    effects: { canFail: true, hasSideEffects: true },
    callbacks: [],
    endpoint: endpoint.kind === "raw" ? { ...endpoint, order: writtenOrder(inputs[0].order, targets) } : endpoint,
    stores: plainColumns(targets),
    derivationOf: storing(targets, check),
    writes: !sifts && targets.every(({ isUnchanged }) => isUnchanged) ? sources : undefined,
    needs: (wanted) => [...sources, ...inputOfRejects(wanted)],
    operator: ({ step, layoutOf: outputLayout }) => ({
      kind: "destination",
      settings: {
        layout,
        sifts: sifts ? { input: waitingLayout(sent, check.input, step), rejects: outputLayout("errors") } : undefined,
      },
    }),

    emit({ segment, step, toOperator }, [input]) {
      const output = toOperator();
      const errors = new ErrorRoute(segment, step, input);
      const format = step.facts?.format;
      const values = step.prerendered ? [] : targets.map((target) => converted(segment, errors, input, target));
      const guard = errors.passed();
      if (sifts) {
        const good = withValues(
          input,
          sent.map(({ name }, index) => [name, values[index]]),
          guard,
        );
        emitWaiting(
          segment,
          { good, bad: errors.outputs().errors },
          sent,
          output,
          waitingLayout(sent, check.input, step),
        );
        return {};
      }
      if (format?.kind === "delimited") {
        const line: Piece = step.prerendered
          ? copyOf(segment, columnOf(input, LINE.name).span as SpanCode)
          : lineOf(segment, values, format);
        emitLine(segment, guard, line, output);
      } else {
        emitRecord(
          segment,
          { guard, values: new Map(targets.map(({ name }, index) => [name, values[index]])) },
          output,
          layout,
        );
      }
      return errors.outputs();
    },
  };
}

export function describeDiscard(): Behavior {
  return {
    outputs: {},
    blocking: "non-blocking",
    effects: {},
    callbacks: [],
    needs: () => [],
    emit({ segment, step }, [input]) {
      segment.count(input.guard, { step: step.id, name: TALLIES.filtered });
      return {};
    },
  };
}
