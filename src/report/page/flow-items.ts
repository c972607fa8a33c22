import type {
  ColumnOrigin,
  FlowDescription,
  SegmentDescription,
  StepDescription,
} from "../../../compiler/explain/description.js";
import { counted } from "../../../dsl/wording.js";
import type { Item, Table, TablePlace } from "../browser/page-data.js";
import { bytesText, countText, dotted, rowsText, timeText } from "../figures.js";
import { cacheText, stepTitle } from "../flow-paths.js";
import type { ColumnStore } from "./column-store.js";
import { segmentId, stepId } from "./view.js";

const RARER_COUNTS = ["filtered", "rejected", "merged", "added"] as const;

export const tableIndex = ({ steps }: FlowDescription, step: number, output: string): number =>
  steps[step].outputs.findIndex(({ name }) => name === output);

export function stepItem(step: StepDescription, flow: FlowDescription, view: string, store: ColumnStore): Item {
  const { id, kind, role, blocking, declared, segment, notes, cache, run, outputs, stores } = step;
  const placeOf = (origin: ColumnOrigin): TablePlace => [
    stepId(view, origin.step),
    tableIndex(flow, origin.step, origin.output),
  ];
  const tables = outputs.map(
    ({ name, isError, columns, run }): Table => ({
      heading: name === "main" ? "Output" : `Output “${name}”`,
      rows: run && rowsText(run.rows),
      isError,
      sample: run?.sample,
      ...store.add(columns, placeOf),
    }),
  );
  if (stores) tables.push({ heading: "Stores", isError: false, ...store.add(stores, placeOf) });
  return {
    id: stepId(view, id),
    title: stepTitle(step),
    kind: dotted(kind, blocking, role !== undefined && "added by the compiler"),
    facts: run
      ? [
          ["rows in", countText(run.rowsIn)],
          ["rows out", countText(run.rowsOut)],
          ...RARER_COUNTS.filter((name) => run[name] > 0).map((name) => [name, countText(run[name])] as const),
        ]
      : [],
    remarks: [
      { heading: `Why ${cacheText(step)}`, lines: cache?.reasons ?? [] },
      { heading: "Notes", lines: notes.filter((note) => !cache?.reasons.includes(note)) },
    ].filter(({ lines }) => lines.length > 0),
    declared,
    tables,
    segment: segment === undefined ? undefined : segmentId(view, segment),
  };
}

export function segmentItem(segment: SegmentDescription, stepCount: number, view: string): Item {
  const { number, onCallingThread, code, run } = segment;
  return {
    id: segmentId(view, number),
    title: `Segment ${number}`,
    kind: dotted(
      stepCount === 0
        ? "lays batches out for a union or a merge"
        : `${counted(stepCount, "step")}${stepCount > 1 ? " fused" : ""}`,
      onCallingThread ? "on the calling thread" : "on all threads",
    ),
    facts: run
      ? [
          ["thread time", timeText(run.milliseconds)],
          ["peak memory", bytesText(run.peakBytes)],
        ]
      : [],
    remarks: [],
    code,
  };
}
