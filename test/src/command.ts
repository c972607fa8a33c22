import { spawn } from "node:child_process";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as library from "rowfuse";
import { expect, onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const IMPORTS = 'import { csv, dataFlow, param, rows, source, t } from "rowfuse";';

/** Starts a shell command in which `$ROWFUSE` is the built command line. `ended` gives its status and output. */
export function start(cwd, command) {
  const env = {
    ...process.env,
    ROWFUSE: join(ROOT, "dist/cli.cjs"),
    XDG_CACHE_HOME: join(tmpdir(), `rowfuse-test-cache-${process.getuid?.()}`),
  };
  const child = spawn("sh", ["-c", command], { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of Object.keys(output)) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const ended = new Promise((resolve) => child.on("close", (status) => resolve({ status, ...output })));
  return { child, ended };
}

export const shell = (cwd, command) => start(cwd, command).ended;

export const rowfuse = (cwd, args) => shell(cwd, `exec "$ROWFUSE" ${args}`);

/** The text that `rowfuse infer` prints for a file, and the endpoint that it declares. */
export async function infer(file, { cwd = ROOT, flags = "" } = {}) {
  const { stdout: text, ...outcome } = await rowfuse(cwd, `infer '${file}' ${flags}`);
  expect(outcome).toEqual({ status: 0, stderr: "" });
  const body = text.replace(/^import (.*) from "rowfuse";/, "const $1 = library;").replace("export default", "return");
  return { text, endpoint: new Function("library", body)(library) };
}
