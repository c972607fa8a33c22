// How a job that failed says why, without Redis seeing a row.
import { hostname } from "node:os";
import { type Diagnostic, diagnosticOf, RowfuseError, RunError } from "../../dsl/errors.js";
import { describeThrown } from "../../runtime/values/problem.js";
import { errorFileOf, type JobData, readShared, writeShared } from "./orders.js";

type Place = Pick<JobData, "orders" | "index">;

/** A worker that has no orders to read has nowhere to write either. */
const REFUSALS: Readonly<Record<string, Omit<Diagnostic, "code"> & { code?: string }>> = {
  plan_mismatch: {
    reason: "has no task with this one's fingerprint, so it refused the job.",
    hint: "Give every machine the same pipeline, rowfuse and Node, and start the workers again after a change.",
  },
  not_shared: {
    reason: "cannot read the run's files in the shared folder.",
    hint: "Give --shared a folder that every machine has at the same path, and that the workers' users can write.",
  },
  // A run that takes its own files away is no longer listening.
  withdrawn: {
    code: "staging_failed",
    reason: "found that the run's files had been removed from the shared folder.",
    hint: "Let nothing else clear that folder while a run uses it.",
  },
};

export const workerName = (): string => `${hostname()}:${process.pid}`;

export const removedJob = (): RunError =>
  new RunError({ code: "job_failed", reason: "A job was removed from its queue before it was done." });

export const refusalOf = (code: keyof typeof REFUSALS): string => `${code} ${workerName()}`;

/** Gives all that Redis is to be told. */
export async function leaveError(job: Place, error: unknown): Promise<string> {
  const diagnostic =
    error instanceof RowfuseError ? diagnosticOf(error) : { code: "job_failed", reason: describeThrown(error) };
  await writeShared(errorFileOf(job), diagnostic).catch(() => {});
  return refusalOf(diagnostic.code);
}

/** @param said What Redis was told, by a worker or by BullMQ itself. */
export async function errorOfJob(job: Place, said: string): Promise<RunError> {
  const [, code, worker] = /^(\w+) (\S+:\d+)$/.exec(said) ?? [];
  if (code === undefined) {
    const hint = "Look at why its workers die or stop answering. If they are only busy, raise their --stall-timeout.";
    return new RunError({ code: "job_failed", reason: `A job was given up: ${said}.`, hint });
  }
  if (Object.hasOwn(REFUSALS, code))
    return new RunError({ code, ...REFUSALS[code], reason: `The worker ${worker} ${REFUSALS[code].reason}` });
  const unknown = { code, reason: "The shared folder could not take its message. It may be full." };
  const diagnostic = await readShared<Diagnostic>(errorFileOf(job)).catch(() => unknown);
  return new RunError({ ...diagnostic, reason: `On the worker ${worker}: ${diagnostic.reason}` });
}
