import type { NodeOf } from "../../dsl/steps/nodes.js";
import { showValue } from "../../runtime/values/problem.js";
import { type Behavior, namesOf } from "../graph/graph.js";
import { plainColumns, withSourceRejects } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";

/** The function takes a whole table, so the step is an operator with no generated code, and its rows are new ones. */
export function describeArquero(node: NodeOf<"arquero">, check: StepCheck): Behavior {
  check.options(["onError"]);
  if (typeof node.callback !== "function") {
    const hint = 'Write .arquero((table) => table.dedupe("id"), columns).';
    check.fail("invalid_argument", `Expected a function of the table, not ${showValue(node.callback)}.`, hint);
  }
  const onError = check.onError();
  const columns = check.declaredColumns(node.columns, onError);
  const schema = check.distinct(plainColumns(columns));
  const reads = namesOf(check.input);
  // Arquero keeps its columns as the properties of plain objects.
  if ([...reads, ...namesOf(schema)].includes("__proto__")) {
    check.fail("invalid_argument", 'Arquero cannot hold a column named "__proto__".', "Rename it.", "__proto__");
  }
  const outputs = withSourceRejects({ main: schema }, onError, columns);
  const callback = check.hook("The function", node.callback);

  return {
    outputs,
    blocking: "blocking",
    effects: { canFail: true },
    callbacks: [{ ...callback, analysis: { ...callback.analysis, reads } }],
    derivationOf: () => ({ how: "computed", columns: reads }),
    needs: () => reads,
    operator: ({ layoutOf, inputLayout }) => ({
      kind: "arquero",
      settings: {
        input: inputLayout(),
        reads,
        columns,
        output: layoutOf("main"),
        rejects: outputs.errors && layoutOf("errors"),
      },
    }),
  };
}
