import type { ScalarRows } from "../plan/connectors.js";
import type { Problem } from "../values/problem.js";
import { attempt } from "./attempt.js";
import type { Connection } from "./connection.js";
import type { Loader } from "./staged-load.js";

/** Rows that fail together are tried again in this many parts. Few bad rows want few parts, and many want many. */
const PARTS = 8;

/** Loads all the rows that the database takes, in as few statements as it can, and says why not the others. */
export async function sift(connection: Connection, load: Loader, rows: ScalarRows): Promise<Map<number, Problem>> {
  const problems = new Map<number, Problem>();
  await siftRange(
    connection,
    [0, rows.length],
    (start, end) => load([rows.slice(start, end)]),
    (index, problem) => {
      problems.set(index, problem);
    },
  );
  return problems;
}

/** Does the work for a range of numbers, without its end, except those for which the database refuses it. */
export async function siftRange(
  connection: Connection,
  [start, end]: readonly [number, number],
  work: (start: number, end: number) => Promise<unknown>,
  onRefused: (number: number, problem: Problem) => unknown,
): Promise<void> {
  const refusal = await attempt(connection, () => work(start, end));
  if (refusal === undefined) return;
  if (end - start <= 1) return void (await onRefused(start, refusal.problem));
  const size = Math.ceil((end - start) / PARTS);
  for (let at = start; at < end; at += size)
    await siftRange(connection, [at, Math.min(at + size, end)], work, onRefused);
}
