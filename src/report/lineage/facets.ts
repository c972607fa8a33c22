// What says who made an event or a facet, and by which schema.
import version from "embedded:version";
import type { Facet } from "./event.js";

const SPEC = "https://openlineage.io/spec";
const VERSIONS = {
  ColumnLineageDatasetFacet: "1-2-0",
  ErrorMessageRunFacet: "1-0-1",
  JobTypeJobFacet: "2-0-4",
  LifecycleStateChangeDatasetFacet: "1-0-1",
  OutputStatisticsOutputDatasetFacet: "1-0-2",
  ParentRunFacet: "1-2-0",
  SchemaDatasetFacet: "1-2-0",
  SQLJobFacet: "1-1-0",
};

export const PROVENANCE = {
  producer: `pkg:npm/rowfuse@${version}`,
  schemaURL: `${SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent`,
};

export function facet<const Fields>(kind: keyof typeof VERSIONS, fields: Fields): Facet<Fields> {
  const schema = `${SPEC}/facets/${VERSIONS[kind]}/${kind}.json#/$defs/${kind}`;
  return { _producer: PROVENANCE.producer, _schemaURL: schema, ...fields };
}
