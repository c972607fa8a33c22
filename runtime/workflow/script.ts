import { setTimeout } from "node:timers/promises";
import type { ActionOf } from "../../dsl/workflow/actions.js";
import type { ScriptContext } from "../../dsl/workflow/script-task.js";
import { untilAborted } from "../execution/step-errors.js";
import type { OperationContext } from "./operations/operation.js";
import type { Resolver } from "./values/resolver.js";

/** How long a script that has been told to stop is waited for. */
const GRACE_MILLISECONDS = 1000;

export async function runScript(
  { using, run }: ActionOf<"script">,
  values: Resolver,
  { signal, folder, log, warn }: OperationContext,
): Promise<unknown> {
  const context: ScriptContext = {
    signal,
    cwd: folder,
    log: (message) => log(String(message)),
    warn: (message) => warn(String(message)),
  };
  const running = (async () => run(values.resolveAll(using) as never, context as never))();
  return untilAborted(running, signal).catch(async (error) => {
    const waiting = new AbortController();
    const grace = setTimeout(GRACE_MILLISECONDS, undefined, { signal: waiting.signal });
    await Promise.race([running, grace]).catch(() => {});
    waiting.abort();
    throw error;
  });
}
