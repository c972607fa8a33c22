import { namesOfPlaceholders } from "../../dsl/endpoints/sql.js";
import type { NodeOf } from "../../dsl/steps/nodes.js";
import { type Behavior, keeping } from "../graph/graph.js";
import type { StepCheck } from "../graph/step-check.js";
import { scriptBehavior } from "./script-behavior.js";

/** It waits for the database, so it runs on the script operator. */
export function describeSqlCommand({ database, statement, options }: NodeOf<"sqlCommand">, check: StepCheck): Behavior {
  check.options(["outputs", "onError"]);
  const outputs = check.declaredColumns(options.outputs ?? {}, check.onError());
  const onError = outputs.length > 0 ? check.onError() : check.failOrRedirect();
  check.distinctOrNone(outputs);
  const reads = namesOfPlaceholders(statement, "column").map((name) => check.column(name).name);
  for (const name of namesOfPlaceholders(statement, "output"))
    check.column(name, outputs, "its outputs", "Declare it, as in { outputs: { id: t.int() } }.");
  const ports = [{ port: "main", kept: check.input, columns: outputs }];
  return {
    ...scriptBehavior(
      { gives: "columns", outputs: ports, reads, onError, concurrency: 1, builtIn: () => "sqlCommand" },
      check,
    ),
    effects: { canFail: true, hasSideEffects: true },
    database: { spec: database, does: "command", statement, input: keeping(check.input, reads), outputs },
    notes: ["runs its statement for each row, in order, and each takes effect at once"],
  };
}
