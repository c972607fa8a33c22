import type { Stats } from "node:fs";
import { constants, open } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { ignoring } from "./file-system.js";
import type { Output } from "./staged-file.js";

// Importing "node:fs" would load its streams too, on every start.
const writeSome = promisify(process.getBuiltinModule("node:fs").write);

/** A busy reader empties a pipe sooner than the shortest timer fires. */
const ATTEMPTS_BEFORE_SLEEPING = 16;
const LONGEST_SLEEP_MILLISECONDS = 20;

/** Opens a device or FIFO. Non-blocking, so that an absent or stalled reader can't hold up an abort. */
export async function openDevice(path: string, stats: Stats, signal: AbortSignal): Promise<Output> {
  const noReaderYet = stats.isFIFO() ? ignoring("ENXIO") : undefined;
  const handle = await retry(() => open(path, constants.O_WRONLY | constants.O_NONBLOCK).catch(noReaderYet), signal);
  return { ...descriptorOutput(handle.fd, signal), close: () => handle.close() };
}

/**
 * Writes in order to a descriptor that stays open. Reopening `/dev/stdout` would fail on a socket, and on a file
 * would lose the offset shared with the shell.
 */
export function descriptorOutput(descriptor: number, signal: AbortSignal): Output {
  async function writeAll(bytes: Uint8Array): Promise<void> {
    let done = 0;
    const writeRest = () => writeSome(descriptor, bytes, done, bytes.length - done, null).catch(ignoring("EAGAIN"));
    while (done < bytes.length) done += (await retry(writeRest, signal)).bytesWritten;
  }

  let queue = Promise.resolve();
  return {
    write(bytes) {
      queue = queue.then(() => writeAll(bytes));
      return queue;
    },
    close: () => Promise.resolve(),
  };
}

async function retry<Result>(attempt: () => Promise<Result | undefined>, signal: AbortSignal): Promise<Result> {
  for (let sleepMs = -ATTEMPTS_BEFORE_SLEEPING; ; sleepMs++) {
    signal.throwIfAborted();
    const result = await attempt();
    if (result !== undefined) return result;
    if (sleepMs > 0) await sleep(Math.min(sleepMs, LONGEST_SLEEP_MILLISECONDS));
  }
}
