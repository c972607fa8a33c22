import { hash } from "node:crypto";
import type * as Bullmq from "bullmq";
import type { Redis } from "ioredis";
import { CompileError, RunError } from "../../dsl/errors.js";
import { loadPeer } from "../../runtime/execution/load-peer.js";
import { giveUpAfter } from "../../runtime/execution/patience.js";

const CONNECTING_MILLISECONDS = 3000;
export const RECONNECTING_MILLISECONDS = 250;
export const PREFIX = "rowfuse";

/** What every BullMQ object of ours is given. Its own waits are long, as they suit a queue that nobody is watching. */
export const WORKER_OPTIONS = { stalledInterval: 1000, drainDelay: 1, runRetryDelay: 250, maxStalledCount: 3 };

export interface Broker {
  readonly bullmq: typeof Bullmq;
  readonly options: { readonly connection: Redis; readonly prefix: string };
  /** Its host and port. */
  readonly address: string;
}

/** A queue's name cannot hold a colon. */
export const queueNameOf = (name: string): string =>
  /^[\w.-]{1,60}$/.test(name) ? name : hash("sha256", name).slice(0, 24);

export function unreachable(address: string, why: string): RunError {
  const hint = "Check the URL, and that the server is running and can be reached from this machine.";
  return new RunError({ code: "redis_unreachable", reason: `Redis at ${address} ${why}.`, hint });
}

/** Once it has connected, it goes on trying to after any break. */
export async function connect(url: unknown): Promise<Broker> {
  // The URL may have a password in it, so no message repeats it.
  if (typeof url !== "string" || !/^rediss?:\/\//.test(url) || !URL.canParse(url)) {
    const hint = "Write redis://host:6379, or rediss:// for TLS.";
    throw new CompileError({ code: "invalid_option", reason: "The option redis is not a Redis URL.", hint });
  }
  const [bullmq, Client] = await Promise.all([
    loadPeer<typeof Bullmq>("bullmq", "Running on workers"),
    loadPeer<typeof Redis>("ioredis", "Running on workers"),
  ]);
  const { hostname, port } = new URL(url);
  const address = `${hostname}:${port || 6379}`;
  const connection = new Client(url, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: () => RECONNECTING_MILLISECONDS,
    disconnectTimeout: 100,
  });
  let problem = "does not answer";
  connection.on("error", ({ code, message }: NodeJS.ErrnoException) => {
    problem = code ? `cannot be reached (${code})` : `refused the connection (${message.replace(/\.$/, "")})`;
  });
  const stopTiming = giveUpAfter(CONNECTING_MILLISECONDS, () => connection.disconnect());
  try {
    await connection.connect();
  } catch {
    connection.disconnect();
    throw unreachable(address, problem);
  } finally {
    stopTiming();
  }
  return { bullmq, options: { connection, prefix: PREFIX }, address };
}
