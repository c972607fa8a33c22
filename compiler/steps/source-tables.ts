import type { RowTablesSpec } from "../../dsl/endpoints/endpoint.js";
import type { XmlSpec } from "../../dsl/endpoints/xml-spec.js";
import { branchPort } from "../../dsl/steps/nodes.js";
import type { Behavior } from "../graph/graph.js";
import { plainColumns, withSourceRejects } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";

/** A source that gives several tables from one pass. They share its rejects. */
export function readingTables(endpoint: XmlSpec | RowTablesSpec, check: StepCheck): Behavior {
  const onError = check.onError();
  const named = check.entries(endpoint.tables, "tables");
  if (named.length === 0) check.fail("no_columns", "The source has no tables.", "Declare at least one.");
  check.branchNames(
    named.map(([name]) => name),
    ["errors"],
    "table",
  );
  const tables = named.map(([name, table]) => ({
    port: branchPort(name),
    columns: check.declaredColumns(Object(table).columns, onError),
  }));
  const outputs = Object.fromEntries(tables.map(({ port, columns }) => [port, check.distinct(plainColumns(columns))]));
  return {
    outputs: withSourceRejects(
      outputs,
      onError,
      tables.flatMap(({ columns }) => columns),
    ),
    blocking: "non-blocking",
    effects: { canFail: true },
    callbacks: [],
    endpoint,
    needs: () => [],
    operator: ({ step, layoutOf }) => ({
      kind: "source",
      settings: {
        rules: { step: step.id, columns: [], onError: onError === "null" ? "fail" : onError },
        layout: layoutOf(tables[0].port),
        tables: tables.map((table) => ({ ...table, layout: layoutOf(table.port) })),
        bytes: step.facts?.bytes,
      },
    }),
  };
}
