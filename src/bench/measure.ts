import { Session } from "node:inspector/promises";

const SAMPLING_MILLISECONDS = 5;

interface Measurement {
  readonly milliseconds: number;
  /** The whole process's resident memory, at its highest. */
  readonly peakBytes: number;
}

/** Starts from a collected heap, so that one run's garbage counts against neither the time nor the memory of the next. */
export async function measure<Result>(work: () => Promise<Result>): Promise<Measurement & { result: Result }> {
  const session = new Session();
  session.connect();
  await session.post("HeapProfiler.collectGarbage").finally(() => session.disconnect());

  const highestEver = () => 1024 * process.resourceUsage().maxRSS;
  const [before, started] = [highestEver(), performance.now()];
  let peakBytes = 0;
  const sample = () => (peakBytes = Math.max(peakBytes, process.memoryUsage.rss()));
  const timer = setInterval(sample, SAMPLING_MILLISECONDS);
  const result = await work().finally(() => clearInterval(timer));
  const milliseconds = performance.now() - started;
  // The system's own figure is exact, but only tells of a run that set a new record.
  return { result, milliseconds, peakBytes: highestEver() > before ? highestEver() : sample() };
}

export function medianOf(numbers: readonly number[]): number {
  const sorted = numbers.toSorted((one, other) => one - other);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}
