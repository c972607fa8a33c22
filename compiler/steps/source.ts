import type { EndpointSpec } from "../../dsl/endpoints/endpoint.js";
import type { ChangesSpec, WatermarkSpec } from "../../dsl/endpoints/incremental-spec.js";
import type { NodeOf, ReferenceUse } from "../../dsl/steps/nodes.js";
import { labelOfRef } from "../../dsl/workflow/ref.js";
import { SOURCE_ERROR_COLUMNS } from "../../runtime/batch/error-columns.js";
import { layoutOf } from "../../runtime/batch/record-layout.js";
import { REJECTED, ROW_FLAGS } from "../../runtime/kernels/assembly/layout.js";
import type { SourceRules } from "../../runtime/plan/plan.js";
import { code } from "../codegen/code.js";
import type { Row } from "../codegen/row.js";
import { ROW } from "../codegen/segment-builder.js";
import { recordValues } from "../formats/batch.js";
import { cellValues } from "../formats/delimited.js";
import { type Assembly, asMain, type Stream, type Streams } from "../graph/assembly.js";
import { type Behavior, namesOf, type Step } from "../graph/graph.js";
import { plainColumns, withProblemColumns, withSourceRejects } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";
import { checkEndpoint } from "./endpoints.js";
import { checkOrder } from "./key-options.js";
import { checkingOrder } from "./order-check.js";
import { readingTables } from "./source-tables.js";

export function describeSource(node: NodeOf<"source">, check: StepCheck, assembly: Assembly): Streams {
  check.options(["onError", "sortedBy", "collation"]);
  const { sortedBy, collation } = node.options;
  const endpoint = checkEndpoint(node.endpoint, "source", check);
  if ("tables" in endpoint && endpoint.tables) return assembly.add("source", [], readingTables(endpoint, check));
  const behavior = reading(endpoint, node.reference, check);
  if (node.reference !== undefined && "database" in endpoint) return addReference(behavior, node.reference, assembly);
  const outputs = assembly.add("source", [], behavior);
  if (sortedBy === undefined && collation === undefined) return outputs;
  if (sortedBy === undefined)
    check.fail(
      "invalid_option",
      "A source's collation is that of its sortedBy, and it has none.",
      "Give the collation to the step that compares.",
    );
  const main = outputs.get("main") as Stream;
  const order = checkOrder(sortedBy, collation, check, main.schema);
  assembly.add("orderCheck", [main], checkingOrder(main.schema, order), "order check for");
  return new Map(outputs).set("main", { ...main, order });
}

/** A lookup's table or query. It rejects no row: see runtime/batch/reference-columns.ts. */
function addReference(behavior: Behavior, reference: ReferenceUse, assembly: Assembly): Streams {
  const schema = behavior.outputs.main;
  const main = assembly.through("source", [], { ...behavior, outputs: { main: withProblemColumns(schema) } });
  return asMain({ ...main, schema, reference });
}

const CALLS: Record<string, string> = {
  csv: 'csv("orders.csv"',
  table: 'db.table("orders"',
  query: "db.query(sql`select id from orders`",
};

function reading(endpoint: EndpointSpec, reference: ReferenceUse | undefined, check: StepCheck): Behavior {
  if (!("columns" in endpoint) || endpoint.columns === undefined) {
    const example = `${CALLS[endpoint.kind] ?? `${endpoint.kind}(path`}, { id: t.int() })`;
    check.fail("no_columns", "A source needs its columns declared.", `Write ${example}. rowfuse infer prints them.`);
  }
  const onError = check.onError();
  const columns = check.declaredColumns(endpoint.columns, onError);
  const schema = check.distinct(plainColumns(columns));
  if (endpoint.kind === "watermark") check.column(endpoint.options.column, schema, "its declared columns");
  const outputs = withSourceRejects({ main: schema }, onError, columns);
  /** A reference's own problem columns are among them. */
  const fetchedBy = ({ live }: Step) =>
    live.main.map((column) => columns.find(({ name }) => name === column.name) ?? { ...column, onError });
  // A row that is bad as a whole has no one value that could be null.
  const rulesOf = (step: Step): SourceRules => ({
    step: step.id,
    columns: "database" in endpoint ? fetchedBy(step) : columns,
    onError: onError === "null" ? "fail" : onError,
  });

  return {
    outputs,
    blocking: "non-blocking",
    effects: { canFail: true, hasSideEffects: endpoint.kind === "changes" && endpoint.control !== undefined },
    callbacks: [],
    endpoint,
    database:
      "database" in endpoint
        ? {
            spec: endpoint.database,
            does: "read",
            columns,
            reference,
            state: "state" in endpoint ? endpoint.state.database : undefined,
          }
        : undefined,
    notes: "state" in endpoint ? [noteOn(endpoint)] : undefined,
    needs: () => [],

    delimited(step) {
      const format = step.facts?.format;
      if (format?.kind !== "delimited" || format.reading === undefined) return undefined;
      const used = new Set(namesOf(step.live.main));
      const unused = namesOf(schema).filter((name) => !used.has(name));
      return { ...rulesOf(step), unused, delimiter: format.delimiter, ...format.reading };
    },

    operator: ({ step, layoutOf }) => ({
      kind: "source",
      settings: { rules: rulesOf(step), layout: layoutOf("main"), bytes: step.facts?.bytes },
    }),

    /** Only for delimited text. The reader has checked every cell, and flagged the rows that it found bad. */
    emit({ segment, step }): Record<string, Row> {
      const isBad = code`(${segment.word(ROW, ROW_FLAGS)} & ${REJECTED}) !== 0`;
      const rejectRow = code`${segment.use("rejectScanned")}(${step.id}, ${ROW})`;
      const values = cellValues(segment, schema, this.delimited?.(step)?.fileColumn);
      if (outputs.errors === undefined) {
        segment.add(undefined, code`if (${isBad}) ${rejectRow};`);
        return { main: { guard: undefined, values } };
      }
      const reject = segment.variable("reject");
      segment.add(undefined, code`if (${isBad}) ${reject} = ${rejectRow};`);
      return {
        main: { guard: code`${reject} === 0`, values },
        errors: { guard: code`${reject} !== 0`, values: recordValues(segment, layoutOf(SOURCE_ERROR_COLUMNS), reject) },
      };
    },
  };
}

function noteOn(spec: WatermarkSpec | ChangesSpec): string {
  const state = `the state ${JSON.stringify(labelOfRef(spec.state.name))}`;
  if (spec.kind === "watermark") return `reads the rows that are new by ${spec.options.column}, as ${state} has it`;
  return spec.control ? `moves ${state}` : `${spec.options.mode}: reads on from ${state}, or all rows if there is none`;
}
