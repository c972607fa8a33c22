import { counted, listed, printable } from "../../dsl/wording.js";
import type { Task } from "../../dsl/workflow/task.js";
import { benchmark } from "../bench/benchmark.js";
import { BenchmarkError, type BenchmarkReport, type PlanTiming } from "../bench/benchmark-report.js";
import type { BenchmarkOptions } from "../bench/options.js";
import { noteOnSkipped } from "../dry/harmless.js";
import { countText, rowsText } from "../report/figures.js";
import { jsonText, tableOf } from "./summary.js";

export async function benchCommand(task: Task, options: BenchmarkOptions, json: boolean): Promise<string> {
  const { stderr, stdout } = process;
  const say = (text: string) => stderr.isTTY && stderr.write(`\r\x1b[K${text}`);
  const onRun: BenchmarkOptions["onRun"] = ({ plan, run }) => say(`${plan}: ${run === 0 ? "checking" : `run ${run}`}`);
  try {
    const report = await benchmark(task, { ...options, onRun }).finally(() => say(""));
    return json ? jsonText({ status: "done", ...report }) : summaryOf(report);
  } catch (error) {
    if (error instanceof BenchmarkError && !json) stdout.write(summaryOf(error.report));
    throw error;
  }
}

function summaryOf({ name, rows, plans, unchecked, skipped, assumptions }: BenchmarkReport): string {
  const [usual] = plans;
  const hasBaseline = plans.some(({ baselineMilliseconds }) => baselineMilliseconds !== undefined);
  const titles = ["plan", "median", "spread", "rows/s", "peak memory", "threads", "of default"];
  const lines = plans.map((timing) => [
    timing.plan,
    timeOf(timing.medianMilliseconds),
    `${Math.round(100 * timing.spread)}%`,
    countText(timing.rowsPerSecond),
    `${countText(Math.round(timing.peakBytes / 2 ** 20))} MB`,
    String(timing.threads),
    `${(timing.medianMilliseconds / usual.medianMilliseconds).toFixed(2)}×`,
    ...(hasBaseline ? [changeOf(timing)] : []),
    printable(
      Object.entries(timing.caches)
        .map(([step, mode]) => `${step}: ${mode}`)
        .join(", "),
    ),
  ]);
  const heading = [
    ...titles,
    ...(hasBaseline ? ["of baseline"] : []),
    Object.keys(usual.caches).length > 0 ? "caches" : "",
  ];
  const remarks = [
    ...assumptions,
    ...noteOnSkipped(skipped),
    unchecked.length > 0
      ? `Not checked, as their rows differ from run to run: ${listed(unchecked)}.`
      : plans.length > 1 && "All plans gave the same rows.",
  ].filter((remark) => typeof remark === "string");
  return [
    `${printable(name)}: ${rowsText(rows)}, ${counted(usual.milliseconds.length, "run")} of each plan\n\n`,
    tableOf([heading, ...lines], (column) => column === 0 || column === heading.length - 1),
    ...remarks.map((remark, index) => `${index === 0 ? "\n" : ""}${printable(remark)}\n`),
  ].join("");
}

const timeOf = (milliseconds: number) =>
  milliseconds < 1000 ? `${milliseconds.toFixed(1)} ms` : `${(milliseconds / 1000).toFixed(2)} s`;

const changeOf = ({ medianMilliseconds, baselineMilliseconds }: PlanTiming) =>
  baselineMilliseconds === undefined ? "new" : `${(medianMilliseconds / baselineMilliseconds).toFixed(2)}×`;
