import { RowfuseError, RunError } from "../../dsl/errors.js";

/** Calls the user's listener. If it throws, or gives a promise that rejects, `stop` gets the error that ends the run. */
export function callListener(option: string, call: () => unknown, stop: (error: RowfuseError) => void): void {
  const fail = (cause: unknown) => {
    const reason = `${option} threw${cause instanceof Error ? `: ${cause.message}` : "."}`;
    stop(cause instanceof RowfuseError ? cause : new RunError({ code: "callback_error", reason }, { cause }));
  };
  try {
    const result = call();
    if (result instanceof Promise) result.catch(fail);
  } catch (error) {
    fail(error);
  }
}
