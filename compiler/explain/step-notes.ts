import { branchName } from "../../dsl/steps/nodes.js";
import { listed } from "../../dsl/wording.js";
import { isProblemColumn } from "../../runtime/batch/reference-columns.js";
import { describePort } from "../graph/build-graph.js";
import { namesOf, type Step } from "../graph/graph.js";

/** What the passes decided about one step, and why. */
export function notesOn(step: Step): string[] {
  if (step.pruned)
    return [step.behavior.adds ? "pruned: nothing uses its column, and it cannot fail" : "done before the sort"];
  if (step.prerendered) return ["copies the lines that were made before the sort"];
  if (step.renders) return ["holds each row as its finished line, since only one file reads the result"];
  if (step.sortedInputs?.every(Boolean)) return ["sorts nothing: its rows are in this order already"];
  return [
    ...(step.behavior.notes ?? []),
    ...(step.facts?.notes ?? []),
    ...(step.cache?.reasons ?? []),
    ...pruningNotes(step),
    ...step.calls.flatMap((_, index) => callbackNotes(step, index)),
  ];
}

function pruningNotes({ behavior, kind, live, calls, facts }: Step): string[] {
  return Object.entries(behavior.outputs).flatMap(([port, schema]) => {
    const used = new Set(namesOf(live[port]));
    const unused = namesOf(schema).filter((name) => !used.has(name) && !isProblemColumn(name));
    if (unused.length === 0 || port === "errors" || kind === "cache") return [];
    if (facts?.database)
      return `${facts.database.kind === "opaque" ? "pruned" : "not fetched"} as nothing uses them: ${listed(unused)}`;
    if (kind === "source") return `checked, then pruned as nothing uses them: ${listed(unused)}`;
    if (behavior.operator) return `pruned from its ${describePort(port)} as nothing uses them: ${listed(unused)}`;
    if (behavior.adds === undefined || used.has(behavior.adds)) return [];
    const isClosure = calls.some(({ closureReason }) => closureReason !== undefined);
    return `kept although nothing uses its column: ${isClosure ? "a closure may have effects" : "it can fail"}`;
  });
}

function callbackNotes({ behavior, kind, calls }: Step, index: number): string[] {
  // A script's other hooks see no row.
  if (kind === "script" && index > 0) return [];
  const { closureReason, cache, recipe } = calls[index];
  const caseName = kind === "conditionalSplit" && Object.keys(behavior.outputs)[index];
  const subject = caseName ? `case ${JSON.stringify(branchName(caseName))} ` : "";
  const notes = [`${subject}reads ${listed(behavior.callbacks[index].analysis.reads) || "no column"}`];
  if (behavior.callbacks[index].expression) notes.push(`${subject}is an SSIS expression, compiled into the segment`);
  if (recipe) notes.push(`${subject}is worked out on bytes, and called only where that might differ`);
  else if (cache?.results) notes.push(`${subject}is cached: called once for each distinct input, while inputs repeat`);
  if (closureReason === undefined || kind === "script" || kind === "arquero") return notes;
  // Only a captured variable can be handed over; a clock or a patched prototype cannot.
  const isVariable = closureReason.startsWith("captures") && !closureReason.includes(".prototype.");
  const advice = isVariable ? " (pass data with .using() to run on all threads)" : "";
  return [...notes, `${subject}is a closure: ${closureReason}${advice}`];
}
