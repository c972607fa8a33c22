// Preloaded into the tests' child processes. Hundreds of them load a compiler, and most of that time goes on parsing
// it, so V8's compiled form is kept on disk. Node does this itself only from version 22.
const { mkdirSync, readFileSync, renameSync, writeFileSync } = require("node:fs");
const Module = require("node:module");
const { dirname, join } = require("node:path");
const { Script } = require("node:vm");

const COMPILERS = /[\\/]node_modules[\\/](@ts-morph[\\/]common|ts-morph|jiti(?=[\\/]dist[\\/]babel))[\\/]/;
const FOLDER = join(__dirname, "../../node_modules/.cache/compiled");
const compile = Module.prototype._compile;

Module.prototype._compile = function (source, filename, ...rest) {
  if (!COMPILERS.test(filename)) return compile.call(this, source, filename, ...rest);
  const file = join(FOLDER, require("node:crypto").hash("sha1", process.version + source));
  const cachedData = ignoringErrors(() => readFileSync(file));
  const script = new Script(Module.wrap(source), { filename, cachedData });
  // By the end, the functions that were called are compiled too.
  if (cachedData === undefined) process.once("exit", () => ignoringErrors(() => save(file, script)));
  const { exports } = this;
  return script
    .runInThisContext()
    .call(exports, exports, Module.createRequire(filename), this, filename, dirname(filename));
};

function save(file, script) {
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(`${file}.${process.pid}`, script.createCachedData());
  renameSync(`${file}.${process.pid}`, file);
}

function ignoringErrors(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}
