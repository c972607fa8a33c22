import { describeType, type Schema } from "../../dsl/columns/column-type.js";
import { branchName } from "../../dsl/steps/nodes.js";
import { isProblemColumn } from "../../runtime/batch/reference-columns.js";
import type { Compiled } from "../compile.js";
import { type Edge, namesOf, type Step } from "../graph/graph.js";
import type { ColumnDescription, Declaration, FlowDescription, StepDescription } from "./description.js";
import { lineageOf, tableOf } from "./lineage.js";
import { workOf } from "./operator-words.js";
import { segmentsInOrder } from "./segment-order.js";
import { notesOn } from "./step-notes.js";

/** What a run adds to a description. */
export interface Findings {
  readonly flow: FlowDescription["run"];
  ofStep(step: Step): StepDescription["run"];
  ofOutput(edge: Edge): StepDescription["outputs"][number]["run"];
  /** @param stage Its index in the plan. */
  ofSegment(stage: number): FlowDescription["segments"][number]["run"];
}

/** @param declarationAt Reads the line at a `file:line:column`. */
export function describeFlow(
  { graph, plan }: Compiled,
  declarationAt: (location: string | undefined) => Declaration | undefined,
  findings?: Findings,
): FlowDescription {
  const segments = segmentsInOrder(plan);
  const segmentOf = new Map(segments.flatMap(({ steps }, index) => steps.map((id) => [id, index + 1])));
  const operators = new Map(plan.stages.flatMap(({ kind, steps }) => (kind === "segment" ? [] : [[steps[0], kind]])));
  const isUnread = ({ isSearched, kind, inputs }: Step): boolean =>
    isSearched === true || (kind === "table" && isUnread(graph.steps[inputs[0].step]));

  function columnsOf(step: Step, port: string | undefined, schema: Schema): ColumnDescription[] {
    const from = lineageOf(graph, step, port);
    const used = new Set(namesOf(port === undefined ? schema : step.live[port]));
    return schema
      .filter(({ name }) => !isProblemColumn(name))
      .map(({ name, type }) => ({ name, type: describeType(type), isUsed: used.has(name), from: from(name) }));
  }

  function describeStep(step: Step): StepDescription {
    const { id, name, role, behavior } = step;
    const operator = operators.get(id);
    const work = isUnread(step) ? "is not read whole: its lookups ask for keys" : operator && workOf(operator, step);
    const table = tableOf(step);
    const isReference = (index: number) => step.kind === "slowlyChangingDimension" && index > 0;
    const inputOf = ({ step, port }: Edge, isReference: boolean) => ({ step, output: branchName(port), isReference });
    return {
      id,
      name,
      kind: role === undefined ? step.declared.kind : step.kind,
      role,
      blocking: behavior.blocking,
      declared: declarationAt(step.location),
      segment: segmentOf.get(id),
      notes: [...(work ? [work] : []), ...notesOn({ ...step, cache: undefined })],
      cache: step.cache ?? (step.kind === "lookup" ? { mode: "full", reasons: [NOT_A_DATABASE] } : undefined),
      inputs: [
        ...step.inputs.map((edge, index) => inputOf(edge, isReference(index))),
        ...(table ? [inputOf(table, true)] : []),
      ],
      outputs: Object.entries(behavior.outputs).map(([port, schema]) => ({
        name: branchName(port),
        isError: port === "errors",
        columns: columnsOf(step, port, schema),
        run: findings?.ofOutput({ step: id, port }),
      })),
      stores: behavior.stores && columnsOf(step, undefined, behavior.stores),
      run: findings?.ofStep(step),
    };
  }

  return {
    isOptimized: graph.fuses,
    steps: graph.steps.filter(({ kind }) => kind !== "tap").map(describeStep),
    segments: segments.map((segment, index) => ({
      number: index + 1,
      onCallingThread: segment.onCallingThread,
      code: segment.code,
      run: findings?.ofSegment(plan.stages.indexOf(segment)),
    })),
    run: findings?.flow,
  };
}

const NOT_A_DATABASE = "full cache: only a database can be asked for some keys' rows";
