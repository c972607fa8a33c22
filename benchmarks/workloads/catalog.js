/**
 * How to compare an output with DuckDB's. A column that isn't named here must match as text.
 * @typedef {object} OutputShape
 * @property {Record<string, string>} key Non-null columns, with their DuckDB types, that rise strictly from row to row.
 * @property {Record<string, string>} [typed] Columns compared as a DuckDB type, since each writer spells them its own way.
 * @property {string[]} [approximate] Float columns, compared with a tolerance.
 */

/**
 * @typedef {object} Workload
 * @property {string} name Also the name of each peer's script.
 * @property {string} pipeline rowfuse's program, relative to this folder.
 * @property {string} dataset
 * @property {Record<string, OutputShape>} outputs The files written to `out/`.
 * @property {boolean} [sorts] Order is part of the job, so the peers are held to it too.
 * @property {number} [minLead] The floor for rowfuse's speed over the faster peer.
 * @property {number} [maxPeakBytes]
 */

const STREAMING_PEAK_BYTES = 250e6;
const byId = { key: { id: "BIGINT" } };
const byOrderId = { key: { order_id: "BIGINT" } };

/** @type {Workload[]} */
const catalog = [
  {
    name: "enrich",
    pipeline: "enrich.ts",
    dataset: "sales",
    outputs: { "unknown.csv": byOrderId, "large.csv": byOrderId, "regular.csv": byOrderId },
    minLead: 2,
    maxPeakBytes: STREAMING_PEAK_BYTES,
  },
  {
    name: "rollup",
    pipeline: "rollup.ts",
    dataset: "sales",
    outputs: { "rollup.csv": { key: { category: "VARCHAR", store: "VARCHAR" } } },
    sorts: true,
    minLead: 1.4,
    maxPeakBytes: STREAMING_PEAK_BYTES,
  },
  {
    name: "cleanse",
    pipeline: "cleanse.ts",
    dataset: "sales",
    outputs: { "clean.csv": byOrderId },
    minLead: 1.4,
    maxPeakBytes: STREAMING_PEAK_BYTES,
  },
  {
    name: "sort",
    pipeline: "sort.ts",
    dataset: "sales",
    outputs: { "sorted.csv": { key: { customer_id: "BIGINT", order_date: "DATE", order_id: "BIGINT" } } },
    sorts: true,
    minLead: 1.7,
  },
  {
    name: "join",
    pipeline: "large/join.ts",
    dataset: "shipments",
    outputs: { "shipped.csv": { key: { order_id: "BIGINT", shipment_id: "BIGINT" } } },
    minLead: 1,
  },
  {
    name: "groups",
    pipeline: "large/groups.ts",
    dataset: "sales",
    outputs: { "groups.csv": { key: { first_order: "BIGINT" } } },
    minLead: 1,
  },
  {
    name: "triage",
    pipeline: "events/triage.ts",
    dataset: "events",
    outputs: {
      "triage.csv": { key: { event_id: "BIGINT" }, typed: { occurred_at: "TIMESTAMP" }, approximate: ["seconds"] },
    },
  },
  {
    name: "usage",
    pipeline: "events/usage.ts",
    dataset: "events",
    outputs: {
      // Groups come in order of first appearance, which is the order of their least id.
      "usage.csv": {
        key: { first_event: "BIGINT" },
        typed: { last_seen: "TIMESTAMP" },
        approximate: ["total_ms", "mean_ms"],
      },
    },
  },
  { name: "wide", pipeline: "shapes/wide.ts", dataset: "readings", outputs: { "wide.csv": byId }, minLead: 1 },
  { name: "text", pipeline: "shapes/text.ts", dataset: "contacts", outputs: { "text.csv": byId }, minLead: 1 },
  { name: "closures", pipeline: "shapes/closures.ts", dataset: "sales", outputs: { "closures.csv": byOrderId } },
];

export const workloads = Object.fromEntries(catalog.map((workload) => [workload.name, workload]));
