import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { onTestFinished } from "vitest";

/**
 * Stands between rowfuse and a server until the test ends, and reads no faster than it can write. It has a thread of its
 * own, as the odbc package sometimes waits for the server on the main one.
 */
export async function proxyTo({ host, port }) {
  const [toServer, toClient, mostBytes, dropsAnswers] = [0, 0, 2 ** 31 - 1, 0].map((value) =>
    new Int32Array(new SharedArrayBuffer(4)).fill(value),
  );
  const workerData = { host, port, toServer, toClient, mostBytes, dropsAnswers };
  const thread = new Worker(new URL("proxy-thread.js", import.meta.url), { workerData, execArgv: [] });
  onTestFinished(async () => void (await thread.terminate()));
  const [ownPort] = await once(thread, "message");
  return {
    port: ownPort,
    written: () => Atomics.load(toServer, 0),
    received: () => Atomics.load(toClient, 0),
    /** Once this many bytes have gone either way, it drops every connection, and any that comes later. */
    cutAfter: (bytes) => void Atomics.store(mostBytes, 0, bytes),
    /** While this is on, the server still gets requests, but an answer ends every connection and is lost. */
    dropAnswers: (isOn) => void Atomics.store(dropsAnswers, 0, Number(isOn)),
  };
}
