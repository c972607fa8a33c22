import version from "embedded:version";
import { pathToFileURL } from "node:url";
import { CancelledError, CompileError, RowfuseError } from "../../dsl/errors.js";
import { printable } from "../../dsl/wording.js";
import { WorkflowError } from "../run/workflow/workflow-report.js";
import { parseCommand } from "./arguments.js";
import type { Command, PipelineCommand } from "./commands.js";
import { loadPipeline, type Pipeline } from "./load-pipeline.js";
import { readParameters } from "./parameter-file.js";
import { projectCommand } from "./project-copy.js";
import { type RunListeners, runCommand } from "./run-command.js";
import { signalOfProcess } from "./signals.js";
import { jsonText, summaryOf } from "./summary.js";
import { usageOf } from "./usage.js";

const EXIT_CODES = { done: 0, failed: 1, misused: 2, cancelled: 130 };

/** @param onRan Is called once a pipeline or a package has run to its end. */
export async function main(args: string[], onRan: () => void): Promise<void> {
  // A reader such as `head` may leave before the last line, and a terminal may close.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  // The command ends the process itself, so this comes only if it waits for something that cannot happen.
  process.once("beforeExit", () => (process.exitCode = EXIT_CODES.failed));
  let reports: NodeJS.WriteStream = process.stdout;
  let checkpoint: string | undefined;
  try {
    if (args[0] === "dtexec") {
      await (await import("./dtexec/dtexec.js")).dtexec(args.slice(1));
      if (!process.exitCode) onRan();
      return exitOnceWritten();
    }
    const command = parseCommand(args);
    const other = "file" in command ? await projectCommand(command.file) : undefined;
    // That command reads the same arguments, and ends the process itself.
    if (other !== undefined) return await import(pathToFileURL(other).href);
    const text = await perform(command, {
      onStdoutTaken: () => (reports = process.stderr),
      onCheckpointKept: (name) => (checkpoint = name),
    });
    reports.write(text);
    if (command.name === "run") onRan();
  } catch (error) {
    // The arguments may be what could not be parsed.
    const wantsJson = args.includes("--json");
    if (error instanceof WorkflowError && !wantsJson) reports.write(summaryOf(error.report, "failed"));
    complain(error, wantsJson ? reports : undefined);
    if (checkpoint !== undefined && !wantsJson)
      process.stderr.write(
        `Finished tasks are noted in ${printable(checkpoint)}. To go on from there, add --resume.\n`,
      );
    process.exitCode = EXIT_CODES[statusOf(error)];
  }
  exitOnceWritten();
}

/** The pipeline may have left a timer or a connection open. */
function exitOnceWritten(): void {
  process.stdout.write("", () => process.stderr.write("", () => process.exit()));
}

async function perform(command: Command, listeners: RunListeners): Promise<string> {
  if (command.name === "help") return usageOf(command.topic);
  if (command.name === "version") return `${version}\n`;
  if (command.name === "inferFile")
    return (await import("../infer/infer-file.js")).inferFile(command.file, command.request);
  if (command.name === "infer") return (await import("../infer/infer-database.js")).inferDatabase(command);
  if (command.name === "import") return (await import("./import-command.js")).importCommand(command);
  const givenParams = async () =>
    Object.assign({}, ...(await Promise.all((command.paramsFiles ?? []).map(readParameters))), command.options.params);
  if (/\.(dtsx|ispac|dtproj)$/i.test(command.file)) {
    const { loadPackage } = await import("./load-package.js");
    const params = await givenParams();
    const loaded = await loadPackage(command.file, {
      connections: command.connections,
      mapPaths: command.options.mapPaths,
      params,
      isOffline: ["parameters", "check", "explain"].includes(command.name),
      concurrency: command.workflowOptions?.concurrency,
    });
    return performOn(loaded, params, command, listeners).catch(loaded.rethrow);
  }
  // A type error often stops the file from loading, with a message that says less.
  if (command.name === "check") await (await import("./type-check.js")).typeCheck(command.file);
  const pipeline = await loadPipeline(command.file, { caches: command.name !== "preview" });
  return performOn({ ...pipeline, params: command.connections }, await givenParams(), command, listeners);
}

async function performOn(
  pipeline: Pipeline,
  given: Record<string, string>,
  command: PipelineCommand,
  listeners: RunListeners,
): Promise<string> {
  const { task } = pipeline;
  if (command.name === "parameters") return (await import("./parameter-help.js")).parameterHelp(command.file, task);
  const params = Object.entries({ ...pipeline.params, ...given }).filter(([name]) => !pipeline.spent?.includes(name));
  const options = { ...command.options, params: Object.fromEntries(params) };
  if (command.name === "explain") return (await import("./explain-command.js")).explainCommand(task, command, options);
  if (command.name === "preview")
    return (await import("./preview-command.js")).previewCommand(task, command.preview ?? {}, {
      ...options,
      signal: signalOfProcess(),
    });
  if (command.name === "bench")
    return (await import("./bench-command.js")).benchCommand(
      task,
      { ...options, ...command.bench, signal: signalOfProcess() },
      command.json === true,
    );
  if (command.name === "worker")
    return (await import("./worker-command.js")).workerCommand(task, options, command.stallSeconds);
  if (command.name === "check") return (await import("./check-command.js")).checkCommand(command.file, task, options);
  const report = await runCommand(pipeline, { ...command, options }, listeners);
  return command.json ? jsonText({ status: "done", ...report }) : summaryOf(report);
}

function statusOf(error: unknown): keyof typeof EXIT_CODES {
  if (error instanceof CancelledError) return "cancelled";
  return error instanceof CompileError ? "misused" : "failed";
}

/** @param jsonOutput Where the error goes as JSON, if that was asked for. Nothing else is written there. */
function complain(error: unknown, jsonOutput: NodeJS.WriteStream | undefined): void {
  const message = error instanceof RowfuseError ? error.message : String((error as Error)?.stack ?? error);
  const details = error instanceof RowfuseError ? { ...error, message } : { message };
  jsonOutput?.write(jsonText({ status: statusOf(error), error: details }));
  if (jsonOutput !== process.stderr) process.stderr.write(`rowfuse: ${message}\n`);
}
