// Keeps what each data flow of a run came to, and writes the page when the run ends.
import { resolve } from "node:path";
import type { FailureDescription, RunDescription } from "../../compiler/explain/description.js";
import type { Graph } from "../../compiler/graph/graph.js";
import { planTasks } from "../../compiler/workflow/plan-tasks.js";
import { amended, CancelledError, CompileError, RowfuseError, RunError } from "../../dsl/errors.js";
import type { Task } from "../../dsl/workflow/task.js";
import { invalidOption } from "../../runtime/values/invalid-option.js";
import { isDevice } from "../../runtime/workflow/targets.js";
import type { FlowJob } from "../run/flow-job.js";
import { OPTIONS, type RunOptions } from "../run/options.js";
import { pathsOf } from "../run/recover.js";
import { rounded } from "../run/report.js";
import type { Ending, Oversight } from "../run/watching.js";
import { examine } from "../run/workflow/examine.js";
import { describePlan, jsonOf, type Knowledge } from "./describe-plan.js";
import { FlowRecord } from "./flow-record.js";
import { openPage } from "./page-file.js";

const MOST_SAMPLES = 1000;

export async function runReport(task: Task, options: RunOptions): Promise<Oversight> {
  const { samples = 0 } = options;
  if (!Number.isInteger(samples) || samples < 0 || samples > MOST_SAMPLES)
    throw invalidOption("samples", samples, `Give a number of rows, up to ${MOST_SAMPLES}.`);
  const folder = resolve(options.cwd ?? ".");
  const page = await openPage("report", options.report, folder);
  const name = options.report as string;
  let isShared = false;
  const [started, start] = [new Date().toISOString(), performance.now()];
  /** By task. Each pass of a loop gets the same tapped graph, and so can share its plan. */
  const flows = new Map<
    string,
    { record: FlowRecord; given: Graph; sampling: Partial<FlowJob>; wasSkipped?: boolean }
  >();

  function flowOf({ task, graph, surroundings }: FlowJob) {
    const known = flows.get(task);
    if (known?.given === graph) return known;
    const record = known?.record ?? new FlowRecord();
    const sampling = samples > 0 ? record.sample(graph, samples, surroundings.parameters.inputs.secrets) : {};
    const flow = { ...known, record, given: graph, sampling };
    flows.set(task, flow);
    return flow;
  }

  async function knowledgeOf(ending: Ending): Promise<Knowledge> {
    const run = runOf(ending, started, performance.now() - start, samples > 0);
    const own = Object.entries(options).filter(([option]) => OPTIONS.includes(option as never));
    // Flows that did not run are shown as they would have been.
    const foreseen = await examine(task, Object.fromEntries(own)).catch(() => undefined);
    return {
      ...ending,
      root: foreseen?.workflow.root ?? planTasks(task, { discardsLooseEnds: true }).root,
      folder,
      run,
      flowOf(plan) {
        const { record, wasSkipped } = flows.get(plan.path) ?? {};
        if (record?.compiled) return { compiled: record.compiled, findings: record.findingsOn(record.compiled) };
        const compiled = foreseen?.flows.get(plan);
        return compiled && { compiled, findings: wasSkipped ? UNCHANGED : undefined };
      },
    };
  }

  return {
    async oversee(job, perform) {
      const flow = flowOf(job);
      const onBound: FlowJob["onBound"] = (bindings) => {
        job.onBound?.(bindings);
        const paths = [...pathsOf(bindings.sources), ...pathsOf(bindings.destinations)];
        if (isDevice(name) || !paths.includes(resolve(folder, name))) return;
        isShared = true;
        const reason = "The report would replace a file that the flow uses.";
        throw new CompileError({ code: "shared_destination", reason, file: name, hint: "Give it a file of its own." });
      };
      const result = await perform({
        ...job,
        ...flow.sampling,
        onBound,
        onStopped: (...ran) => flow.record.add(...ran),
      });
      flow.wasSkipped ||= result.skipped;
      return result;
    },
    async end(ending) {
      // Nothing ran, so the last run's page is still the one to look at.
      if (ending.error instanceof CompileError || isShared) return page.abandon();
      try {
        const description = describePlan(await knowledgeOf(ending));
        const isJson = /\.json$/i.test(name);
        await page.write(isJson ? jsonOf(description) : (await import("./page.js")).pageOf(description));
      } catch (cause) {
        await page.abandon();
        const reason = `The run is done, but its report cannot be written: ${(cause as RowfuseError).reason ?? cause}`;
        throw new RunError({ code: "report_failed", reason, file: name }, { cause });
      }
    },
  };
}

const nothing = () => undefined;
const UNCHANGED = {
  flow: { threads: 0, peakBytes: 0, spilledBytes: 0, isUnchanged: true },
  ofStep: nothing,
  ofOutput: nothing,
  ofSegment: nothing,
};

function runOf(ending: Ending, started: string, milliseconds: number, showsValues: boolean): RunDescription {
  const { error } = ending;
  const status = !("error" in ending) ? "done" : error instanceof CancelledError ? "cancelled" : "failed";
  const failure = status === "failed" ? failureOf(error, showsValues) : undefined;
  return { status, started, milliseconds: rounded(milliseconds), failure };
}

function failureOf(error: unknown, showsValues: boolean): FailureDescription {
  if (!(error instanceof RowfuseError)) return { code: "error", message: showsValues ? String(error) : undefined };
  const { code, task, step, file, line, column } = error;
  // The page names the step's line itself, without the folders of this machine.
  const message = showsValues ? amended(error, { location: undefined }).message : undefined;
  return { code, task, step, file, line, column, message };
}
