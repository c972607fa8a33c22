import { racePeers } from "../harness/race-peers.js";

// Each takes away something that the reference workloads have in their favour.
export const shapes = racePeers({
  title: "A wide table, text that seldom repeats, and closures",
  workloadNames: ["wide", "text", "closures"],
  contenderNames: ["rowfuse", "duckdb", "polars"],
  notes: "The wide table has a tenth of the rows. The peers do what the closures do with their own expressions.",
});
