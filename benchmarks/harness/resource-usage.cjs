// Preloaded into a measured process: at exit, it writes what it has used to descriptor 3.
const { writeSync } = require("node:fs");
const { isMainThread } = require("node:worker_threads");

// Workers inherit the preload, but the figures already cover every thread.
if (isMainThread) process.on("exit", () => writeSync(3, JSON.stringify(process.resourceUsage())));
