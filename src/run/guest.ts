// What a program that calls the library can count on, whatever goes wrong in a run.
import { amended, CancelledError, RowfuseError, RunError } from "../../dsl/errors.js";
import type { Progress } from "../../runtime/execution/context.js";
import { invalidOption } from "../../runtime/values/invalid-option.js";
import { linkedTo } from "../../runtime/workflow/limits.js";
import { callListener } from "./call-listener.js";
import { type RunOptions, refuseWrongKinds } from "./options.js";

/** Does work with its own signal and a guarded `onProgress`. It rejects only with a `RowfuseError`. */
export async function asGuest<Options extends RunOptions, Result>(
  options: Options,
  work: (options: Options) => Promise<Result>,
): Promise<Result> {
  if (typeof options !== "object" || options === null) throw invalidOption("options", options, "Give an object.");
  refuseWrongKinds(options);
  const { signal, onProgress } = options;
  // Node warns when many runs listen to one signal, but not when each listens to a signal that follows it.
  const { controller, release } = linkedTo(signal instanceof AbortSignal ? AbortSignal.any([signal]) : signal);
  let listenerFailure: RowfuseError | undefined;
  const stop = (error: RowfuseError) => {
    listenerFailure ??= error;
    controller.abort();
  };
  try {
    return await work({
      ...options,
      signal: controller.signal,
      ...(onProgress && {
        onProgress: (progress: Progress) => callListener("onProgress", () => onProgress(progress), stop),
      }),
    });
  } catch (error) {
    // Using the signal here also keeps it alive. Node collects a timeout's signal that is only followed.
    throw detached(error instanceof CancelledError ? (listenerFailure ?? cancelledBy(signal, error)) : typed(error));
  } finally {
    release();
  }
}

function cancelledBy(signal: AbortSignal | undefined, error: CancelledError): CancelledError {
  return amended(error, { cause: signal?.reason });
}

function typed(error: unknown): RowfuseError {
  if (error instanceof RowfuseError) return error;
  const reason = `The run met an error that rowfuse does not expect: ${error instanceof Error ? error.message : typeof error}`;
  return new RunError({ code: "unexpected_error", reason }, { cause: error });
}

/** Until its stack is first read, an error holds the objects in its frames, and through them the run's memory. */
function detached(error: RowfuseError): RowfuseError {
  const seen = new Set<unknown>();
  for (let link: unknown = error; link instanceof Error && !seen.has(link); link = link.cause) {
    seen.add(link);
    void link.stack;
  }
  return error;
}
