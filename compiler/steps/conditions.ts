// The steps that route each row by the first of their conditions that is true.
import { branchPort, type NodeOf } from "../../dsl/steps/nodes.js";
import { TALLIES } from "../../runtime/plan/plan.js";
import { callbackCall } from "../codegen/callback-call.js";
import { code } from "../codegen/code.js";
import { ErrorRoute } from "../codegen/error-route.js";
import type { Row } from "../codegen/row.js";
import type { Behavior, Callback } from "../graph/graph.js";
import { inputOfRejects, withRejects } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";

/** A row's route while no condition has taken it. 0 is for rows that never came, and for rejects. */
const UNTAKEN = -1;

export function describeFilter(node: NodeOf<"filter">, check: StepCheck): Behavior {
  check.options(["onError"]);
  return routing(check, ["main"], [check.formula(node.callback)], undefined);
}

export function describeConditionalSplit(node: NodeOf<"conditionalSplit">, check: StepCheck): Behavior {
  check.options(["onError", "name"]);
  const cases = check.entries(node.cases, "cases");
  check.branchNames(
    cases.map(([name]) => name),
    ["otherwise", "errors"],
    "case",
  );
  const ports = cases.map(([name]) => branchPort(name));
  const callbacks = cases.map(([, callback]) => check.formula(callback));
  return routing(check, ports, callbacks, branchPort("otherwise"));
}

/** @param rest The output for rows that no condition takes. Without one they count as filtered. */
function routing(
  check: StepCheck,
  ports: readonly string[],
  callbacks: Callback[],
  rest: string | undefined,
): Behavior {
  const onError = check.failOrRedirect();
  const allPorts = rest === undefined ? ports : [...ports, rest];
  return {
    outputs: withRejects(Object.fromEntries(allPorts.map((port) => [port, check.input])), check, [onError]),
    blocking: "non-blocking",
    effects: { canFail: true },
    callbacks,
    changes: [],
    needs: (wanted) => [
      ...callbacks.flatMap(({ analysis }) => analysis.reads),
      ...allPorts.flatMap(wanted),
      ...inputOfRejects(wanted),
    ],

    emit({ segment, step }, [input]) {
      const errors = new ErrorRoute(segment, step, input);
      const route = segment.variable("route");
      const taking = (index: number): Row => ({ ...input, guard: code`${route} === ${index}` });
      segment.add(input.guard, code`${route} = ${UNTAKEN};`);
      for (const [index, { analysis }] of callbacks.entries()) {
        segment.add(
          index === 0 ? input.guard : taking(UNTAKEN).guard,
          code`try {
            if (${callbackCall(segment, step, index, input)}) ${route} = ${index + 1};
          } catch (error) {
            ${onError === "redirect" ? [code`${route} = 0;`] : []}
            ${errors.raise(onError, errors.caught(null), analysis.reads)}
          }`,
        );
      }
      const outputs = Object.fromEntries(ports.map((port, index) => [port, taking(index + 1)]));
      if (rest === undefined) segment.count(taking(UNTAKEN).guard, { step: step.id, name: TALLIES.filtered });
      else outputs[rest] = taking(UNTAKEN);
      return { ...outputs, ...errors.outputs() };
    },
  };
}
