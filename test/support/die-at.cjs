// Preloaded, it kills its process just before or after the DIE_AT-th change to a file. With DIE_IN set, only
// the lines that are added to a checkpoint and hold that text count, or for "intent", only whole intent records.
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");

const { DIE_AT, DIE_IN } = process.env;
let left = Number(DIE_AT);

function step() {
  if (--left === 0) process.kill(process.pid, "SIGKILL");
}

const { writeFileSync } = fs;
fs.writeFileSync = (file, text, ...rest) => {
  const counts = typeof file === "number" && String(text).includes(DIE_IN ?? "");
  if (counts) step();
  writeFileSync(file, text, ...rest);
  if (counts) step();
};
for (const name of DIE_IN === undefined ? ["rename", "link", "unlink"] : []) {
  const original = fs.promises[name];
  fs.promises[name] = async (...args) => {
    step();
    await original(...args);
    step();
  };
}
if (DIE_IN === "intent") {
  const { open } = fs.promises;
  fs.promises.open = async (path, ...rest) => {
    const handle = await open(path, ...rest);
    const { close } = handle;
    if (String(path).endsWith(".commit")) handle.close = () => close().then(step);
    return handle;
  };
}
syncBuiltinESMExports();
