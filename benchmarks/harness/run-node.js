import { spawnSync } from "node:child_process";
import { BenchmarkError } from "./benchmark-error.js";
import { inBenchmarks } from "./paths.js";

/** @typedef {{ seconds: number, peakBytes?: number, cpuSeconds?: number }} Sample */

/**
 * Runs one whole Node process and times it from launch to exit.
 *
 * On Linux a child's peak memory starts at its parent's size. So the harness stays small, and runs even its
 * generators and answer checks through here.
 *
 * @param {string[]} nodeArguments
 * @param {{ cwd?: string, env?: NodeJS.ProcessEnv, measureMemory?: boolean }} [settings]
 * @returns {Sample & { stdout: string }}
 */
export function runNode(nodeArguments, { cwd, env, measureMemory = false } = {}) {
  const preload = measureMemory ? ["--require", inBenchmarks("harness/resource-usage.cjs")] : [];
  const start = performance.now();
  const { error, status, signal, output } = spawnSync(process.execPath, [...preload, ...nodeArguments], {
    cwd,
    env,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  const seconds = (performance.now() - start) / 1000;
  if (error) throw error;

  const [, stdout, stderr, usage] = output;
  if (status !== 0) {
    const ending = signal ?? `exit code ${status}`;
    throw new BenchmarkError(`node ${nodeArguments.join(" ")} ended with ${ending}:\n${stderr}${stdout}`);
  }
  if (!usage) return { seconds, stdout };
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(usage);
  return { seconds, peakBytes: maxRSS * 1024, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, stdout };
}
