import { Socket } from "node:net";
import { onTestFinished, vi } from "vitest";

/** Stops this process for a while, as a busy machine may, just after it has begun to make its next connection. */
export function holdUpAtNextConnection(milliseconds) {
  const spy = vi.spyOn(Socket.prototype, "connect").mockImplementation(function (...given) {
    spy.mockRestore();
    setImmediate(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds));
    return this.connect(...given);
  });
  onTestFinished(() => spy.mockRestore());
}
