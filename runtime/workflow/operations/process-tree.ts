// Ends a program together with all that it started. Except on Windows, the program leads a session of its own.
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

export const HAS_GROUPS = process.platform !== "win32";
export const GRACE_MILLISECONDS = 3000;
export const POLL_MILLISECONDS = 25;

export async function endTree(pid: number): Promise<void> {
  if (!HAS_GROUPS) return new Promise((done) => execFile("taskkill", ["/pid", `${pid}`, "/t", "/f"], () => done()));
  const sessions = new Set([pid]);
  const living = () => (process.platform === "linux" ? groupsIn(sessions) : [pid]);
  const signalAll = (signal: NodeJS.Signals | 0) => living().filter((group) => send(group, signal)).length > 0;
  signalAll("SIGTERM");
  // The signal 0 only asks whether any is left.
  for (const signal of [0, "SIGKILL"] as const) {
    const deadline = performance.now() + GRACE_MILLISECONDS;
    while (signalAll(signal) && performance.now() < deadline) await setTimeout(POLL_MILLISECONDS);
  }
}

/** False if the group is gone, or is another user's. */
function send(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

/** The groups of the living processes in these sessions. The sessions that their children have begun are added. */
function groupsIn(sessions: Set<number>): number[] {
  const all = readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) ? statusOf(name) : []));
  const groups = new Set<number>();
  for (const session of sessions) {
    const members = all.filter((one) => one.session === session);
    // Its number is free to be used again.
    if (members.length === 0) sessions.delete(session);
    for (const { pid, group } of members) {
      groups.add(group);
      for (const child of all) if (child.parent === pid) sessions.add(child.session);
    }
  }
  return [...groups];
}

function statusOf(pid: string) {
  try {
    const line = readFileSync(`/proc/${pid}/stat`, "latin1");
    const [state, ...numbers] = line.slice(line.lastIndexOf(")") + 2).split(" ", 4);
    const [parent, group, session] = numbers.map(Number);
    return state === "Z" ? [] : [{ pid: Number(pid), parent, group, session }];
  } catch {
    // It has just ended.
    return [];
  }
}
