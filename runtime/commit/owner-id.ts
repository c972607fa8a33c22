import { readFileSync, readlinkSync } from "node:fs";
import { hostname, uptime } from "node:os";
import { hasCode } from "./file-system.js";
import { shortHash } from "./short-hash.js";

/**
 * An owner id is `host-boot-namespace-pid-started-created-random`, each in base 36. It is part of every temporary
 * name, so a file says whose it is from the moment it exists.
 */
export const OWNER_ID_PATTERN = "[0-9a-z]+(?:-[0-9a-z]+){6}";

/** Stands for a fact this platform doesn't tell. */
const UNKNOWN = 0;

export async function newOwnerId(): Promise<string> {
  const { host, boot, namespace, started } = describeThisProcess();
  const random = Math.floor(Math.random() * 2 ** 48);
  return [host, boot, namespace, process.pid, started, Date.now(), random].map((part) => part.toString(36)).join("-");
}

/** True only when the owner's process has certainly ended. */
export async function isOwnerDead(id: string): Promise<boolean> {
  const [host, boot, namespace, pid, started, created] = id.split("-").map((part) => Number.parseInt(part, 36));
  const here = describeThisProcess();
  if (host !== here.host) return false;
  // The date tells an earlier boot of this machine from a running clone of it.
  if (boot !== here.boot) return created < Date.now() - uptime() * 1000;
  // Another container's pids mean nothing here.
  if (namespace !== here.namespace) return false;
  if (!pidExists(pid)) return true;
  if (started === UNKNOWN || here.started === UNKNOWN) return false;
  const holder = readProcessStatus(pid);
  return holder !== undefined && (holder.isZombie || holder.started !== started);
}

function describeThisProcess() {
  const [machineId, bootId] = ["/etc/machine-id", "/proc/sys/kernel/random/boot_id"].map((path) =>
    readIfPossible(path),
  );
  const [pidNamespace, timeNamespace] = ["pid", "time"].map((kind) =>
    readIfPossible(`/proc/self/ns/${kind}`, readlinkSync),
  );
  const status = readProcessStatus("self");
  return {
    host: shortHash(hostname() + machineId),
    boot: shortHash(bootId),
    namespace: shortHash(pidNamespace + timeNamespace),
    // The pids differ when /proc belongs to another namespace.
    started: status?.pid === process.pid ? status.started : UNKNOWN,
  };
}

/** Linux only. `started`, in ticks since boot, tells a process from a later one with the same pid. */
function readProcessStatus(pid: number | "self") {
  const line = readIfPossible(`/proc/${pid}/stat`);
  if (line === "") return undefined;
  const afterName = line.slice(line.lastIndexOf(")") + 2).split(" ");
  return { pid: Number.parseInt(line, 10), isZombie: afterName[0] === "Z", started: Number(afterName[19]) };
}

function pidExists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return !hasCode(error, "ESRCH");
  }
}

/** These never wait for a disk, and a loop asks for them on every pass. */
function readIfPossible(path: string, read: (path: string, encoding: "utf8") => string = readFileSync): string {
  try {
    return read(path, "utf8");
  } catch {
    return "";
  }
}
