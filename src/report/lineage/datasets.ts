// A flow's inputs and outputs. Steps that use the same place share one dataset.
import { describeType, type Schema } from "../../../dsl/columns/column-type.js";
import type { StepId } from "../../../runtime/plan/plan.js";
import type { FlowResult } from "../../run/report.js";
import { groupedBy } from "../grouped-by.js";
import { columnsRead, type Origin, type Origins } from "./column-origins.js";
import type { InputField, LineageDataset, LineageName } from "./event.js";
import { facet } from "./facets.js";
import type { Place } from "./places.js";

/** What is known of a flow that has committed. */
export interface Written {
  readonly result: FlowResult;
  readonly origins: ReadonlyMap<StepId, Origins>;
}

const SUBTYPES = { copied: "IDENTITY", computed: "TRANSFORMATION", aggregated: "AGGREGATION" } as const;

export function datasetsOf(places: readonly Place[], written?: Written) {
  const sources = places.filter(({ step }) => step.kind === "source");
  const destinations = places.filter(({ step }) => step.kind !== "source");
  const byStep = new Map(sources.map((place) => [place.step.id, place]));
  return {
    inputs: grouped(sources, keyOf).map(datasetOf),
    outputs: grouped(destinations, keyOf).map((group) =>
      written ? writtenDatasetOf(group, written, byStep) : datasetOf(group),
    ),
  };
}

const keyOf = ({ namespace, name }: LineageName) => JSON.stringify([namespace, name]);

const grouped = <Item>(items: readonly Item[], keyOfItem: (item: Item) => string) => [
  ...groupedBy(items, keyOfItem).values(),
];

function columnsOf(group: readonly Place[]): Schema {
  const all = group.flatMap(({ step }) => step.behavior.stores ?? columnsRead(step));
  return grouped(all, ({ name }) => name).map(([first]) => first);
}

function datasetOf(group: readonly Place[]): LineageDataset {
  const [{ namespace, name }] = group;
  const fields = columnsOf(group).map(({ name, type }) => ({
    name,
    type: describeType({ ...type, nullable: false }).replace(/^t\.|\(\)$/g, ""),
  }));
  return { namespace, name, facets: { schema: facet("SchemaDatasetFacet", { fields }) } };
}

function writtenDatasetOf(
  group: readonly Place[],
  { result, origins }: Written,
  sources: ReadonlyMap<StepId, LineageName>,
): LineageDataset {
  const dataset = datasetOf(group);
  const fields = columnsOf(group).flatMap(({ name }) => {
    const found = group.flatMap(({ step }) => origins.get(step.id)?.get(name) ?? []);
    return found.length === 0 ? [] : [[name, { inputFields: inputFieldsOf(found, sources) }] as const];
  });
  const change = group.find(({ change }) => change !== undefined)?.change;
  const rowCount = group.reduce((sum, place) => sum + rowsWritten(place, result), 0);
  return {
    ...dataset,
    facets: {
      ...dataset.facets,
      columnLineage: facet("ColumnLineageDatasetFacet", { fields: Object.fromEntries(fields) }),
      lifecycleStateChange: change && facet("LifecycleStateChangeDatasetFacet", { lifecycleStateChange: change }),
    },
    outputFacets: { outputStatistics: facet("OutputStatisticsOutputDatasetFacet", { rowCount }) },
  };
}

function inputFieldsOf(origins: readonly Origin[], sources: ReadonlyMap<StepId, LineageName>): InputField[] {
  const sourceOf = ({ step }: Origin) => sources.get(step) as LineageName;
  return grouped(origins, (origin) => keyOf(sourceOf(origin)) + origin.column).map((ways) => {
    const { namespace, name } = sourceOf(ways[0]);
    const subtypes = [...new Set(ways.map(({ how }) => SUBTYPES[how]))];
    const transformations = subtypes.map((subtype) => ({ type: "DIRECT", subtype }) as const);
    return { namespace, name, field: ways[0].column, transformations };
  });
}

function rowsWritten({ step }: Place, { steps }: FlowResult): number {
  const { endpoint } = step.behavior;
  if (endpoint?.kind === "table" && endpoint.options.mode === "delete") return 0;
  const { rowsOut = 0, outcomes } = steps.find(({ name }) => name === step.name) ?? {};
  return rowsOut - (outcomes?.unchanged ?? 0);
}
