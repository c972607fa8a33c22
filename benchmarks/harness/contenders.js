import { inBenchmarks } from "./paths.js";

/**
 * @typedef {object} Contender
 * @property {string} label
 * @property {(workload: import("../workloads/catalog.js").Workload) => string[]} nodeArguments
 * @property {boolean} [keepsOrder] It promises input order, so its order is checked even where the workload doesn't sort.
 * @property {boolean} [runsOnce] It is too slow for a warm-up and repeats.
 * @property {boolean} [setsPace] The floors are stated against the fastest of these.
 */

const rowfuse =
  (...flags) =>
  ({ pipeline }) => [
    inBenchmarks("../dist/cli.cjs"),
    "run",
    inBenchmarks("workloads", pipeline),
    "--no-fsync", // The peers don't sync either.
    ...flags,
  ];

const peer =
  (folder, ...nodeFlags) =>
  ({ name }) => [...nodeFlags, inBenchmarks("peers", folder, `${name}.js`)];

/** @type {Record<string, Contender>} */
export const contenders = {
  rowfuse: { label: "rowfuse", nodeArguments: rowfuse(), keepsOrder: true },
  unoptimized: { label: "rowfuse --no-optimize", nodeArguments: rowfuse("--no-optimize"), keepsOrder: true },
  limited: {
    label: "rowfuse --memory-limit 256MB",
    nodeArguments: rowfuse("--memory-limit", "256MB"),
    keepsOrder: true,
  },
  expressions: {
    label: "rowfuse with expressions",
    nodeArguments: ({ name }) => rowfuse()({ pipeline: `${name}-expressions.ts` }),
    keepsOrder: true,
  },
  duckdb: { label: "DuckDB", nodeArguments: peer("duckdb"), setsPace: true },
  polars: { label: "Polars", nodeArguments: peer("polars"), setsPace: true },
  arquero: {
    label: "Arquero (one run)",
    nodeArguments: peer("arquero", "--max-old-space-size=8192", "--max-semi-space-size=128"),
    runsOnce: true,
  },
};
