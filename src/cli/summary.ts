import { counted, printable } from "../../dsl/wording.js";
import { countText } from "../report/figures.js";
import type { RunReport, StepReport } from "../run/report.js";
import type { WorkflowReport } from "../run/workflow/workflow-report.js";

const COLUMNS = {
  in: "rowsIn",
  out: "rowsOut",
  filtered: "filtered",
  rejected: "rejected",
  merged: "merged",
  added: "added",
} as const;

const OUTCOMES = ["succeeded", "failed", "skipped", "restored", "unchanged"] as const;

export const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

export function durationText(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return `${(milliseconds / 1000).toFixed(seconds < 10 ? 2 : 0)} s`;
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function summaryOf(report: RunReport | WorkflowReport, outcome = "done"): string {
  const title = `${printable(report.name)}: ${outcome} in ${durationText(report.milliseconds)}`;
  if ("steps" in report) {
    const { threads, spilledBytes, steps, skipped, ranBecause, jobs } = report;
    if (skipped) return `${printable(report.name)}: skipped, as nothing has changed\n`;
    const why = ranBecause === undefined ? "" : `\nIt ran because ${printable(ranBecause)}.`;
    const spilled = spilledBytes > 0 ? `, ${countText(Math.ceil(spilledBytes / 2 ** 20))} MB spilled` : "";
    return `${title} ${jobs ? `as ${counted(jobs, "job")}` : `on ${counted(threads, "thread")}`}${spilled}${why}\n\n${stepsOf(steps)}`;
  }
  const { errors, warnings, tasks } = report;
  const events = [errors > 0 && counted(errors, "error"), warnings > 0 && counted(warnings, "warning")].filter(Boolean);
  const shown = OUTCOMES.filter((field, index) => index === 0 || tasks.some((task) => (task[field] ?? 0) > 0));
  const rows = tasks.map((task) => [
    printable(task.task),
    ...shown.map((field) => countText(task[field] ?? 0)),
    durationText(task.milliseconds),
  ]);
  const flows = tasks.map(({ task, steps }) => (steps ? `\n${printable(task)}\n${stepsOf(steps)}` : ""));
  return `${[title, ...events].join(", ")}\n\n${tableOf([["task", ...shown, "time"], ...rows], (column) => column === 0)}${flows.join("")}`;
}

/** A table of each step's counts. Columns that are zero all the way down are left out. */
function stepsOf(steps: readonly StepReport[]): string {
  const shown = Object.entries(COLUMNS).filter(
    ([, field], index) => index < 2 || steps.some((step) => step[field] > 0),
  );
  const rows = steps.map((step) => [
    printable(step.name),
    ...shown.map(([, field]) => countText(step[field])),
    branchesOf(step),
  ]);
  return tableOf(
    [["step", ...shown.map(([title]) => title), ""], ...rows],
    (column) => column === 0 || column > shown.length,
  );
}

/** Text is aligned left, and the rest right. */
export function tableOf(rows: readonly (readonly string[])[], isText: (column: number) => boolean): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const pad = (cell: string, column: number) =>
    isText(column) ? cell.padEnd(widths[column]) : cell.padStart(widths[column]);
  return rows.map((row) => `${row.map(pad).join("  ").trimEnd()}\n`).join("");
}

function branchesOf({ outputs, outcomes = {}, seed }: StepReport): string {
  const branches = Object.entries(outputs).filter(([port]) => port !== "errors");
  const remarks = branches.length > 1 ? branches.map(([port, count]) => `${printable(port)} ${countText(count)}`) : [];
  for (const [outcome, count] of Object.entries(outcomes))
    if (count > 0) remarks.push(`${outcome} ${countText(count)}`);
  if (seed !== undefined) remarks.push(`seed ${seed}`);
  return remarks.length > 0 ? `(${remarks.join(", ")})` : "";
}
