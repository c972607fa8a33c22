import { spawn } from "node:child_process";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { ROOT } from "./command.js";

/** Runs a shell command on a terminal of its own, 100 columns wide. */
export function onTerminal(cwd, command) {
  const env = { ...process.env, ROWFUSE: join(ROOT, "dist/cli.cjs"), SHELL: "/bin/sh" };
  const child = spawn("script", ["-qec", `stty cols 100; ${command}`, "/dev/null"], { cwd, env });
  onTestFinished(() => void child.kill("SIGKILL"));
  let [screen, seen] = ["", 0];
  let onOutput = () => {};
  child.stdout.setEncoding("utf8").on("data", (text) => {
    screen += text.replaceAll("\r\n", "\n");
    onOutput();
  });
  const ended = new Promise((resolve) => child.on("close", (status) => resolve({ status, rest: screen.slice(seen) })));
  return {
    ended,
    press: (keys) => child.stdin.write(keys),
    /** Waits for a text, and gives all that was shown since the last wait. */
    until: (text) =>
      new Promise((resolve, reject) => {
        onOutput = () => {
          const end = screen.indexOf(text, seen);
          if (end < 0) return;
          resolve(screen.slice(seen, end));
          [seen, onOutput] = [end + text.length, () => {}];
        };
        onOutput();
        ended.then(() => reject(new Error(`It ended without showing ${text}:\n${screen}`)));
      }),
  };
}
