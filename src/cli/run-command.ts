import { resolve } from "node:path";
import { RunError } from "../../dsl/errors.js";
import { DataFlow } from "../../dsl/flow/data-flow.js";
import { descriptorNamedBy, resolveTarget } from "../../runtime/commit/resolve-target.js";
import { describeThrown } from "../../runtime/values/problem.js";
import type { Secrets } from "../../runtime/values/secrets.js";
import { isDevice } from "../../runtime/workflow/targets.js";
import type { WorkflowOptions } from "../run/options.js";
import type { RunReport } from "../run/report.js";
import { runWatched } from "../run/run.js";
import type { Watching } from "../run/watching.js";
import type { WorkflowReport } from "../run/workflow/workflow-report.js";
import type { PipelineCommand } from "./commands.js";
import type { Pipeline } from "./load-pipeline.js";
import { ProgressBar } from "./progress-bar.js";
import { signalOfProcess } from "./signals.js";
import { usageError } from "./usage.js";

const [STDOUT, STDERR] = [1, 2];

export interface RunListeners extends Pick<Watching, "onCheckpointKept"> {
  /** Called before any row is written, if the flow has standard output as a destination. */
  onStdoutTaken?(): void;
}

/**
 * Runs a task as the whole process's job: with a progress bar, and so that whatever ends the process early first
 * removes the unfinished outputs.
 */
export async function runCommand(
  { task, modules, reword = (line) => line }: Pipeline,
  command: PipelineCommand,
  { onStdoutTaken, onCheckpointKept }: RunListeners = {},
): Promise<RunReport | WorkflowReport> {
  const cancellation = new AbortController();
  let failure: RunError | undefined;
  const fail = (error: RunError) => {
    failure ??= error;
    cancellation.abort();
  };
  const signal = signalOfProcess(cancellation);
  process.on("uncaughtException", (cause) => {
    const reason = `The program threw outside any step: ${describeThrown(cause)}`;
    fail(new RunError({ code: "uncaught_error", reason }, { cause }));
  });
  process.once("beforeExit", () => {
    const hint = "Look for a promise that never settles, in a script or in the rows of a source.";
    fail(new RunError({ code: "stalled", reason: "The run is waiting for something that cannot happen.", hint }));
  });

  let secrets: Secrets | undefined;
  let bar: ProgressBar | undefined;
  /** The lines that wait while a viewer has the terminal. */
  let held: string[] | undefined;
  function print(line: string): void {
    bar?.clear();
    if (held === undefined) process.stderr.write(line);
    else held.push(line);
  }
  function onViewer(isOpen: boolean): void {
    bar?.hide(isOpen);
    const lines = held ?? [];
    held = isOpen ? [] : undefined;
    for (const line of lines) print(line);
  }
  async function onDestinations(paths: readonly string[]): Promise<void> {
    const targets = await Promise.all(paths.map((path) => resolveTarget(path).catch(() => path)));
    const descriptors = targets.map(descriptorNamedBy);
    if (descriptors.includes(STDOUT)) onStdoutTaken?.();
    const rowsGoToTerminal = descriptors.includes(STDERR) || (descriptors.includes(STDOUT) && process.stdout.isTTY);
    if (process.stderr.isTTY && !rowsGoToTerminal) bar ??= new ProgressBar(process.stderr);
  }

  try {
    const watched: WorkflowOptions = {
      ...command.options,
      ...(await workflowOptionsOf(task, command, (line) => print(reword(line)))),
      onLineage: await lineageListenerOf(command),
      signal,
      onProgress: (progress) => bar?.show(progress),
    };
    if (watched.report !== undefined) await onDestinations([watched.report]);
    if (command.lineage !== undefined) await onDestinations([command.lineage]);
    return await runWatched(task, watched, {
      async onDestinations(paths) {
        if (command.lineage !== undefined && !isDevice(command.lineage) && paths.includes(resolve(command.lineage)))
          throw usageError("--lineage names a file that the pipeline writes.", "Give it a file of its own.");
        await onDestinations(paths);
      },
      onViewer,
      onCheckpointKept,
      modules,
      onWarning: (message) => print(`rowfuse: warning: ${message}\n`),
      onSecrets: (known) => (secrets = known),
    });
  } catch (error) {
    throw failure === undefined ? error : (secrets?.maskError(failure) ?? failure);
  } finally {
    bar?.clear();
  }
}

async function lineageListenerOf({ lineage }: PipelineCommand): Promise<WorkflowOptions["onLineage"]> {
  if (lineage === undefined) return undefined;
  const { holdsOtherThings, listenerFor } = await import("../report/lineage/targets.js");
  const listener = listenerFor(lineage);
  if (await holdsOtherThings(lineage))
    throw usageError("--lineage names a file that holds something other than events.", "Give it a file of its own.");
  if (listener === undefined) throw usageError("--lineage takes a file, or an http or https URL.");
  return listener;
}

async function workflowOptionsOf(
  task: Pipeline["task"],
  command: PipelineCommand,
  print: (line: string) => void,
): Promise<WorkflowOptions> {
  const { workflowOptions, log, shown } = command;
  if (!(task instanceof DataFlow))
    return { ...workflowOptions, onEvent: (await import("./event-log.js")).eventLog({ file: log, shown, print }) };
  const [flag] =
    Object.entries({ ...workflowOptions, log }).find(([, value]) => value !== undefined && value !== false) ?? [];
  if (flag === undefined) return {};
  throw usageError(
    `--${flag} is for workflows, and the file exports a data flow.`,
    'Put it in workflow("name", [...]).',
  );
}
