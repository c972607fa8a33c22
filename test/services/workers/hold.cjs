// Preloaded, it holds a worker's main thread in a job, once that has made its file, for as long as the file HOLD_WHILE
// is there. A test can then act in the middle of a job, however slow it is itself.
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");

const ATTEMPTS_FILE = /-\d+-[\da-f]{8}-[^/]*$/;
const isHeld = () => fs.existsSync(process.env.HOLD_WHILE);

const { open } = fs.promises;
fs.promises.open = async (path, ...rest) => {
  const handle = await open(path, ...rest);
  if (!ATTEMPTS_FILE.test(path) || !isHeld()) return handle;
  fs.writeSync(2, "held\n");
  while (isHeld()) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
  return handle;
};
syncBuiltinESMExports();
