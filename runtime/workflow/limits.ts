// Timeouts, retries and limits on errors.
import { setMaxListeners } from "node:events";
import { RunError } from "../../dsl/errors.js";
import type { Controls } from "../../dsl/workflow/controls.js";
import { invalidOption } from "../values/invalid-option.js";
import type { TaskPlan } from "./plan.js";
import type { Resolver } from "./values/resolver.js";

const MILLISECONDS_IN: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
/** A longer timer would fire at once. */
const LONGEST_TIMER = 2 ** 31 - 1;

interface Timing {
  readonly timeout: number | undefined;
  readonly retries: number;
  /** The wait before a retry, which counts from 0. */
  delayBefore(retry: number): number;
}

export function timingOf({ timeout, retry = { times: 0 } }: Controls<unknown>, values: Resolver): Timing {
  const duration = (option: string, setting: unknown, least: number) =>
    millisecondsOf(option, values.resolve(setting), least);
  const { delay = "1s", maxDelay = "5m" } = retry;
  const factor = values.resolve(retry.factor ?? 2) as number;
  if (!(factor >= 1 && Number.isFinite(factor))) throw invalidOption("factor", factor, "Give a number from 1.");
  const first = duration("delay", delay, 0);
  const longest = Math.max(duration("maxDelay", maxDelay, 0), retry.maxDelay === undefined ? first : 0);
  return {
    timeout: timeout === undefined ? undefined : duration("timeout", timeout, 1),
    retries: countOf("retry", values.resolve(retry.times), 0),
    delayBefore: (number) => Math.min(first * factor ** number, longest) || 0,
  };
}

export function maxErrorsOf({ action }: TaskPlan, values: Resolver): number {
  const given = "maxErrors" in action ? values.resolve(action.maxErrors) : 1;
  if (given === Infinity || (Number.isSafeInteger(given) && (given as number) > 0)) return given as number;
  throw invalidOption("maxErrors", given, "Give a whole number from 1, or Infinity for no limit.");
}

export function countOf(option: string, given: unknown, least: number): number {
  if (Number.isSafeInteger(given) && (given as number) >= least) return given as number;
  throw invalidOption(option, given, `Give a whole number from ${least}.`);
}

function millisecondsOf(option: string, given: unknown, least: number): number {
  const [, count, unit] = (typeof given === "string" && /^(\d+(?:\.\d+)?) ?(ms|s|m|h)$/.exec(given)) || [];
  const milliseconds = typeof given === "number" ? given : Number(count) * MILLISECONDS_IN[unit];
  if (milliseconds >= least && milliseconds <= LONGEST_TIMER) return milliseconds;
  throw invalidOption(option, given, 'Give milliseconds, or a time such as "30s", "5m" or "2h", of up to 24 days.');
}

/** A controller that is also aborted with another signal, until it is released. Any number of tasks may listen to it. */
export function linkedTo(outer: AbortSignal | undefined): { controller: AbortController; release(): void } {
  const controller = new AbortController();
  const abort = () => controller.abort();
  setMaxListeners(0, controller.signal);
  if (outer?.aborted) abort();
  outer?.addEventListener("abort", abort);
  return { controller, release: () => outer?.removeEventListener("abort", abort) };
}

/** Stops a timeout's clock, and gives what starts it again. */
export type PauseTimeout = () => () => void;

/** The work is told to stop, and is waited for. If it ends well all the same, as a commit does, that stands. */
export async function withTimeout<Result>(
  milliseconds: number | undefined,
  outer: AbortSignal,
  work: (signal: AbortSignal, pause?: PauseTimeout) => Promise<Result>,
): Promise<Result> {
  if (milliseconds === undefined) return work(outer);
  const { controller, release } = linkedTo(outer);
  let [timer, deadline] = [setTimeout(() => controller.abort(), milliseconds), performance.now() + milliseconds];
  function pause() {
    const left = Math.max(0, deadline - performance.now());
    clearTimeout(timer);
    return () => {
      [timer, deadline] = [setTimeout(() => controller.abort(), left), performance.now() + left];
    };
  }
  try {
    return await work(controller.signal, pause);
  } catch (error) {
    if (outer.aborted || !controller.signal.aborted || (error as RunError).code === "commit_failed") throw error;
    throw new RunError({ code: "timeout", reason: `The task took longer than its ${milliseconds / 1000} s.` });
  } finally {
    clearTimeout(timer);
    release();
  }
}
