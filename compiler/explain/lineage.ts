// Where each column of a step comes straight from.
import { branchName } from "../../dsl/steps/nodes.js";
import { type Derivation, type Edge, type Graph, namesOf, type Step } from "../graph/graph.js";
import type { ColumnOrigin } from "./description.js";

/** The table in which a step looks rows up, even if it then asks a database in its place. */
export function tableOf({ kind, behavior }: Step): Edge | undefined {
  const step = kind === "lookup" ? behavior.waitsFor : behavior.table?.step;
  return step === undefined ? undefined : { step, port: "table" };
}

/** @param port Undefined for the columns that a destination stores. */
export function lineageOf({ steps }: Graph, step: Step, port: string | undefined): (column: string) => ColumnOrigin[] {
  const { behavior, kind } = step;
  const schemaOn = (edge: Edge) => new Set(namesOf(steps[edge.step].behavior.outputs[edge.port]));
  // A dimension's rows are only compared.
  const inputs = (kind === "slowlyChangingDimension" ? step.inputs.slice(0, 1) : step.inputs).map((edge) => ({
    edge,
    columns: schemaOn(edge),
  }));
  const always = [...new Set(behavior.needs(() => []))];
  const table = tableOf(step);

  function derivationOf(column: string): Derivation {
    const copy = { how: "copied", columns: [behavior.projection?.get(column) ?? column] } as const;
    // These carry rows as they came in.
    if (port === "errors" || port === "noMatch") return kind === "arquero" ? { how: "computed" } : copy;
    const isMade = behavior.changes?.includes(column) || !inputs.some(({ columns }) => columns.has(copy.columns[0]));
    return behavior.derivationOf?.(column) ?? (isMade ? { how: "computed", columns: always } : copy);
  }

  return (column) => {
    const { how, columns = [], ofTable = [] } = derivationOf(column);
    const from = (edge: Edge, name: string) => ({ step: edge.step, output: branchName(edge.port), column: name, how });
    return [
      ...inputs.flatMap((input) =>
        columns.filter((name) => input.columns.has(name)).map((name) => from(input.edge, name)),
      ),
      ...ofTable.map((name) => from(table as Edge, name)),
    ];
  };
}
