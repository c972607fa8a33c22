/** Aborted when the process is told to end, so that work can clear up first. */
export function signalOfProcess(cancellation = new AbortController()): AbortSignal {
  // A second signal finds no listener, and so ends the process at once.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => cancellation.abort());
  return cancellation.signal;
}
