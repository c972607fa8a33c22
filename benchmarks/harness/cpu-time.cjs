// Preloaded into a process that is measured. As it ends, it prints its CPU time in seconds, over all its threads.
const { writeSync } = require("node:fs");
const { isMainThread } = require("node:worker_threads");

if (isMainThread) {
  process.on("exit", () => {
    const { user, system } = process.cpuUsage();
    writeSync(2, String((user + system) / 1e6));
  });
}
