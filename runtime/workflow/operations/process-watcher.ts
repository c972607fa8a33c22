// Starts a program under a watcher process, which ends it if this process is killed. So a killed run leaves no program
// working beside the run that resumes it. The watcher does the starting, or a kill could come before it knew of the program.
import { spawn } from "node:child_process";
import type { Duplex } from "node:stream";
import { GRACE_MILLISECONDS, HAS_GROUPS, POLL_MILLISECONDS } from "./process-tree.js";

/** Its channel closes when the process that started it ends, however that comes about. */
const WATCHER = `
  const tell = (news) => process.send(news, () => {});
  process.once("message", ({ program, args, options }) => {
    let child;
    try {
      child = require("node:child_process").spawn(program, args, options);
    } catch ({ code }) {
      return tell({ code });
    }
    child.on("error", ({ code }) => tell({ code })).on("exit", (exitCode, signal) => tell({ exitCode, signal }));
    if (child.pid === undefined) return;
    tell({ pid: child.pid });
    for (const pipe of options.stdio) if (pipe !== "ignore") require("node:fs").closeSync(pipe);
    const send = (signal) => { try { process.kill(-child.pid, signal); } catch { process.exit(); } };
    process.once("disconnect", () => {
      send("SIGTERM");
      setInterval(send, ${POLL_MILLISECONDS}, 0);
      setTimeout(() => { send("SIGKILL"); process.exit(); }, ${GRACE_MILLISECONDS});
    });
  });`;

/** The program's three streams come after the watcher's own, and its channel. */
const WATCHER_STREAMS = ["ignore", "ignore", "ignore", "ipc"] as const;

export interface Launch {
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  /** Whether stdin, stdout and stderr are each a pipe. */
  readonly isPiped: readonly [boolean, boolean, boolean];
}

export interface Exit {
  readonly exitCode: number | null;
  readonly signal: string | null;
}

export interface WatchedProgram {
  readonly pid: number;
  readonly pipes: readonly (Duplex | null)[];
  /** Undefined if the watcher ended first. */
  readonly exit: Promise<Exit | undefined>;
  /** Closes the pipes, and ends the watcher. */
  release(): Promise<void>;
}

/** Gives the program, or the system's code for why it did not start. */
export async function startWatched({ program, args, cwd, env, isPiped }: Launch): Promise<WatchedProgram | string> {
  const watcher = spawn(process.execPath, ["-e", WATCHER], {
    // It needs no loader, and Node 20 would take longer to read certificates than to start.
    env: { ...process.env, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined },
    stdio: [...WATCHER_STREAMS, ...isPiped.map((piped) => (piped ? "pipe" : "ignore"))],
    detached: HAS_GROUPS,
    windowsHide: true,
  });
  if (watcher.pid === undefined)
    return new Promise((resolve) => watcher.on("error", (error) => resolve(codeOf(error))));
  const ended = new Promise((resolve) => watcher.on("exit", resolve));
  const firstNews = <News extends object>(isWanted: (news: object) => boolean) =>
    new Promise<News | undefined>((resolve) => {
      watcher.on("message", (news: News) => isWanted(news) && resolve(news)).on("disconnect", () => resolve(undefined));
    });
  const start = firstNews<{ pid?: number; code?: string }>(() => true);
  const exit = firstNews<Exit>((news) => "exitCode" in news);
  const pipes = watcher.stdio.slice(WATCHER_STREAMS.length) as (Duplex | null)[];
  // A program need not read all of its input.
  pipes[0]?.on("error", () => {});
  async function release() {
    for (const pipe of pipes) pipe?.destroy();
    watcher.kill("SIGKILL");
    await ended;
  }

  const stdio = isPiped.map((piped, index) => (piped ? WATCHER_STREAMS.length + index : "ignore"));
  watcher.send({ program, args, options: { cwd, env, stdio, detached: HAS_GROUPS, windowsHide: true } }, () => {});
  const { pid, code = "its watcher process ended" } = (await start) ?? {};
  if (pid !== undefined) return { pid, pipes, exit, release };
  await release();
  return code;
}

const codeOf = (error: NodeJS.ErrnoException) => String(error.code);
