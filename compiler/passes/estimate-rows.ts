import type { Graph } from "../graph/graph.js";

/** For a file whose rows have not been sampled. */
export const USUAL_ROW_BYTES = 100;

/** For each step, about how many rows it takes in, or gives if it is a source. NaN if a source's size is unknown. */
export function estimateRows({ steps }: Graph): number[] {
  const rows: number[] = [];
  for (const { id, kind, inputs, facts } of steps) {
    // No step is expected to drop rows: guessing too many costs less than guessing too few.
    const given = inputs.length > 0 ? inputs.reduce((sum, { step }) => sum + rows[step], 0) : Number.NaN;
    rows[id] = kind === "source" ? (facts?.rows ?? Math.ceil((facts?.bytes ?? Number.NaN) / USUAL_ROW_BYTES)) : given;
  }
  return rows;
}
