import { stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { finished } from "node:stream/promises";
import { RunError } from "../../../dsl/errors.js";
import type { ProcessSettings } from "../../../dsl/workflow/operations/process.js";
import { untilAborted } from "../../execution/step-errors.js";
import type { OperationContext, Perform, Resolved } from "./operation.js";
import { type Command, commandOf } from "./process-command.js";
import { Output } from "./process-output.js";
import { endTree } from "./process-tree.js";
import { type Exit, startWatched, type WatchedProgram } from "./process-watcher.js";

export async function prepare(settings: Resolved<ProcessSettings>): Promise<Perform> {
  const command = commandOf(settings);
  return (context) => execute(command, context);
}

async function execute(command: Command, context: OperationContext): Promise<object> {
  const program = await start(command, context);
  const [input, ...outputs] = program.pipes;
  const overflow = new AbortController();
  const signal = AbortSignal.any([context.signal, overflow.signal]);
  const [stdout, stderr] = (["stdout", "stderr"] as const).map(
    (name, index) => new Output(name, outputs[index], command.keeps[name], (error) => overflow.abort(error)),
  );
  input?.end(command.stdin);
  let exit: Exit;
  try {
    const closings = outputs.map((output) => output && finished(output, { writable: false }));
    [exit] = await untilAborted(Promise.all([exitOf(program, command), ...closings]), signal);
  } catch (error) {
    await endTree(program.pid);
    throw signal.reason ?? error;
  } finally {
    await program.release();
  }

  const { exitCode } = exit;
  if (exitCode !== null && (command.successCodes === "any" || command.successCodes.includes(exitCode)))
    return { exitCode, stdout: stdout.text(), stderr: stderr.text() };
  const [ending, hint] =
    exitCode === null
      ? [`was ended by ${exit.signal}`, "Find out whether it crashed, ran out of memory or was stopped."]
      : [`exited with code ${exitCode}`, "If that code means success, add it to successCodes."];
  const lines = stderr.lastLines().map((line) => `\n    ${line}`);
  const complaint = lines.length === 0 ? "" : ` Its stderr ends:${lines.join("")}`;
  throw new RunError({ code: "process_failed", reason: `The program ${command.program} ${ending}.${complaint}`, hint });
}

async function start(command: Command, { folder, signal }: OperationContext): Promise<WatchedProgram> {
  const refuse = (reason: string, hint: string) => new RunError({ code: "process_not_started", reason, hint });
  const cwd = resolve(folder, command.cwd);
  // Node would report this as a missing program.
  if (!(await stat(cwd).catch(() => undefined))?.isDirectory())
    throw refuse(`There is no folder ${cwd} for the program to start in.`, "Correct cwd, or create the folder first.");
  signal.throwIfAborted();
  const program = basename(command.program) === command.program ? command.program : resolve(folder, command.program);
  const started = await startWatched({
    program,
    args: command.args,
    cwd,
    env: { ...command.inherited, PWD: cwd, ...command.env },
    isPiped: [command.stdin !== undefined, command.keeps.stdout, true],
  });
  if (typeof started !== "string") return started;
  const hint =
    started === "E2BIG"
      ? "The arguments and variables are too long. Pass large values through stdin."
      : "Give the path of an executable file, or a name on the PATH, and put its arguments in the list.";
  throw refuse(
    `The program ${program} ${started === "ENOENT" ? "was not found" : `cannot be started (${started})`}.`,
    hint,
  );
}

async function exitOf(watched: WatchedProgram, { program }: Command): Promise<Exit> {
  const exit = await watched.exit;
  if (exit) return exit;
  const reason = `The program ${program} was stopped, as the process that watched it had been ended.`;
  throw new RunError({ code: "process_failed", reason, hint: "Find out what ends processes on this machine." });
}
