import { counted } from "../../dsl/wording.js";
import type { OperatorKind } from "../../runtime/plan/plan.js";
import type { Step } from "../graph/graph.js";

/** What each operator does, and so why a segment ends where it starts. */
const OPERATORS: Record<OperatorKind, string> = {
  source: "reads",
  destination: "writes, in row order",
  fetch: "asks the database for the keys that it lacks, many at a time; it waits, so it is not fused",
  table: "keeps the rows by key in memory (full cache), or in pages on disk past the memory limit",
  unmatched: "gives the rows that nothing matched",
  orderCheck: "checks that the rows are in their declared order",
  rowNumber: "numbers the rows, in order",
  percentageSampling: "selects rows by chance, in order",
  rowSampling: "holds the rows until it has counted them, and spills past the memory limit",
  dimensionRouter: "sorts its rows and the dimension by key, and routes each key's rows in their order",
  pivot: "brings each set's rows together, and spills past the memory limit",
  fuzzyGrouping: "indexes the distinct values in memory, and finds each one's like on all threads",
  termExtraction: "counts terms on the calling thread, and spills past the memory limit",
  union: "merges its inputs by position, then input",
  sort: "sorts runs on all threads, and spills past the memory limit",
  aggregate: "combines the threads' groups, and spills past the memory limit",
  arquero: "holds all its rows in memory, for Arquero",
  tap: "shows the rows",
  script: "runs on the calling thread; it may wait, so it is not fused",
};

export function workOf(operator: OperatorKind, step: Step): string {
  if (operator === "source") return `${OPERATORS.source} ${inputOf(step)}`;
  if (operator === "table" && (step.role === "reference for" || step.role === "terms for"))
    return "keeps the rows for an index, which must fit in memory";
  return OPERATORS[operator];
}

function inputOf({ facts }: Step): string {
  if (facts?.database !== undefined)
    return `its rows from ${facts.database.dialect}${facts.database.kind === "opaque" ? ", running its statement as it is" : ""}`;
  if (facts?.files === undefined) return "its rows";
  return `${counted(facts.files, "file")}${facts.bytes === undefined ? "" : `, ${counted(facts.bytes, "byte")}`}`;
}
