// The tasks of an FTP, FTPS or SFTP server.

import { dirname, posix } from "node:path";
import type { RemoteSettings } from "../../../../dsl/workflow/operations/remote-files.js";
import { invalidOption } from "../../../values/invalid-option.js";
import type { OperationContext, Perform, Resolved } from "../operation.js";
import { hasWildcard } from "../wildcards.js";
import { Tally } from "./earlier-tries.js";
import { createFolder, deleteFolder } from "./folders.js";
import { findRemote, warnOfNoMatch } from "./matching.js";
import { receive } from "./receive.js";
import { send } from "./send.js";
import { failedTo, type Session, withSession } from "./session.js";
import { flagOf, pathOf } from "./settings.js";

export async function prepare(settings: Resolved<RemoteSettings>): Promise<Perform> {
  const { server, action, remote, local } = settings;
  const connect =
    server.protocol === "ftp"
      ? (await import("./ftp-session.js")).ftpConnector(server)
      : await (await import("./sftp-connection.js")).sftpConnector(server);
  const options = { overwrite: flagOf("overwrite", settings.overwrite), remove: flagOf("remove", settings.remove) };
  const counting =
    (work: (session: Session, context: OperationContext) => Promise<number>): Perform =>
    async (context) => ({ count: await withSession(connect, context, (session) => work(session, context)) });

  switch (action) {
    case "receive": {
      const transfer = { ...options, pattern: posix.normalize(patternOf(remote)), folder: pathOf("folder", local) };
      return counting((session, context) => receive(session, transfer, context));
    }
    case "send": {
      const transfer = {
        ...options,
        server: new URL(settings.server.url).host,
        pattern: patternOf(local),
        folder: folderOf(remote),
      };
      return async (context) => ({ count: await send(connect, transfer, context) });
    }
    case "delete": {
      const pattern = posix.normalize(patternOf(remote));
      return counting((session, context) => deleteFiles(session, pattern, context));
    }
    default: {
      const [work, folder] = [action === "createFolder" ? createFolder : deleteFolder, folderOf(remote)];
      return (context) => withSession(connect, context, (session) => work(session, folder)).then(() => undefined);
    }
  }
}

async function deleteFiles(session: Session, pattern: string, context: OperationContext): Promise<number> {
  const tally = new Tally(context);
  for (const { name } of tally.inOrder(await findRemote(session, pattern))) {
    const path = posix.join(posix.dirname(pattern), name);
    await tally.add(name);
    await session.remove(path).catch(failedTo("delete the file", path));
    context.log(`Deleted ${path}`);
  }
  if (tally.count === 0) warnOfNoMatch(context, pattern);
  return tally.count;
}

function patternOf(setting: unknown): string {
  const pattern = pathOf("pattern", setting);
  if (!hasWildcard(dirname(pattern)) && !pattern.endsWith("/")) return pattern;
  throw invalidOption("pattern", pattern, "End it with a file's name. Only that can have * or ? in it.");
}

function folderOf(setting: unknown): string {
  const folder = pathOf("folder", setting);
  if (hasWildcard(folder)) throw invalidOption("folder", folder, "Only a file's name can have * or ? in it.");
  return posix.normalize(folder).replace(/(?<=.)\/$/, "");
}
