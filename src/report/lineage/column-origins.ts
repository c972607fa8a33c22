// Traces each column that a destination stores back to the columns of sources.
import type { ColumnOrigin } from "../../../compiler/explain/description.js";
import { lineageOf } from "../../../compiler/explain/lineage.js";
import { type Graph, namesOf, type Step } from "../../../compiler/graph/graph.js";
import type { Schema } from "../../../dsl/columns/column-type.js";
import { branchName } from "../../../dsl/steps/nodes.js";
import { isProblemColumn } from "../../../runtime/batch/reference-columns.js";
import type { StepId } from "../../../runtime/plan/plan.js";

export type Origin = Omit<ColumnOrigin, "output">;

/** By column. Each origin is there once for each way in which it arrives. */
export type Origins = ReadonlyMap<string, readonly Origin[]>;

/** A path through several steps counts as the last of these that is on it. */
const WAYS: readonly Origin["how"][] = ["copied", "computed", "aggregated"];

/** One pass in the steps' order, so that neither diamonds nor long chains cost more than their steps. */
export function originsOfStored(graph: Graph): Map<StepId, Origins> {
  const ofOutputs: Map<string, Origins>[] = [];
  const ofStored = new Map<StepId, Origins>();

  function trace(step: Step, port: string | undefined, schema: Schema): Origins {
    const parentsOf = lineageOf(graph, step, port);
    const originsOf = ({ step, output, column }: ColumnOrigin) => ofOutputs[step].get(output)?.get(column) ?? [];
    return new Map(namesOf(schema).map((name) => [name, combined(parentsOf(name), originsOf)]));
  }

  for (const step of graph.steps) {
    const { outputs, stores } = step.behavior;
    const traced = Object.entries(outputs).map(([port, schema]): [string, Origins] => [
      branchName(port),
      step.kind === "source" ? ofSource(step, port, schema) : trace(step, port, schema),
    ]);
    ofOutputs[step.id] = new Map(traced);
    if (stores !== undefined) ofStored.set(step.id, trace(step, undefined, stores));
  }
  return ofStored;
}

export function columnsRead({ behavior }: Step): Schema {
  return Object.entries(behavior.outputs).flatMap(([port, schema]) =>
    port === "errors" ? [] : schema.filter(({ name }) => !isProblemColumn(name)),
  );
}

function ofSource(source: Step, port: string, schema: Schema): Origins {
  const step = source.id;
  if (port !== "errors") return new Map(namesOf(schema).map((column) => [column, [{ step, column, how: "copied" }]]));
  return new Map([["error_raw", namesOf(columnsRead(source)).map((column) => ({ step, column, how: "computed" }))]]);
}

function combined(parents: readonly ColumnOrigin[], originsOf: (parent: ColumnOrigin) => readonly Origin[]) {
  if (parents.length === 1 && parents[0].how === "copied") return originsOf(parents[0]);
  const distinct = new Map<string, Origin>();
  for (const parent of parents) {
    for (const { step, column, how: sofar } of originsOf(parent)) {
      const how = WAYS[Math.max(WAYS.indexOf(sofar), WAYS.indexOf(parent.how))];
      distinct.set(`${step} ${how} ${column}`, { step, column, how });
    }
  }
  return [...distinct.values()];
}
