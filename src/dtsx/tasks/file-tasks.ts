import { Connection } from "../connection.js";
import { unmapped } from "../findings.js";
import type { Scope } from "../scope.js";
import { BOOLEAN, TEXT } from "../values/types.js";
import { type Code, call, member, template, type Value } from "../write/code.js";
import type { Work } from "./task.js";

/** A path that is in a variable, or is a connection's. */
function localPath(scope: Scope, setting: string, isVariable: string): Code {
  const { data } = scope.element;
  const saved = data.get(setting) ?? "";
  return data.flag(isVariable) ? call("windowsPath", scope.read(saved).code) : new Connection(saved, scope).path();
}

function chosen(operations: Record<string, () => Code>, operation: string): Work {
  if (!Object.hasOwn(operations, operation)) unmapped(`The operation ${operation} is not mapped.`);
  return { code: operations[operation]() };
}

export function fileSystemOf(scope: Scope): Work {
  const { data } = scope.element;
  const operation = data.get("TaskOperationType") ?? "CopyFile";
  const from = localPath(scope, "TaskSourcePath", "TaskIsSourceVariable");
  const to = () => localPath(scope, "TaskDestinationPath", "TaskIsDestinationVariable");
  const overwrite = scope.setting("OverwriteDestinationFile", data.get("TaskOverwriteDestFile"), BOOLEAN) || undefined;
  // The designer keeps these when the operation changes.
  data.passOver("TaskDestinationPath", "TaskIsDestinationVariable", "TaskFileAttributes");
  const operations: Record<string, () => Code> = {
    CopyFile: () => call("copyFile", from, to(), { overwrite }),
    MoveFile: () => call("moveFile", from, template("path", [to(), "/"]), { overwrite }),
    RenameFile: () => call("moveFile", from, to(), { overwrite }),
    DeleteFile: () => call("deleteFile", from),
    CreateDirectory: () => call("createFolder", from),
    CopyDirectory: () => call("copyFolder", from, to(), { contents: true, overwrite }),
    MoveDirectory: () => call("moveFolder", from, to(), { contents: true, overwrite }),
    DeleteDirectory: () => call("deleteFolder", from),
    DeleteDirectoryContent: () => call("emptyFolder", from),
    SetAttributes() {
      const attributes = data.get("TaskFileAttributes") ?? "";
      if (/Hidden|System/.test(attributes) || Number(attributes) & 6)
        unmapped("Of a file's attributes, only ReadOnly is mapped.");
      return call("setAttributes", from, { readOnly: /ReadOnly/.test(attributes) || Number(attributes) % 2 === 1 });
    },
  };
  return chosen(operations, operation);
}

export function ftpOf(scope: Scope): Work {
  const { data } = scope.element;
  const operation = data.get("TaskOperationType") ?? "Send";
  const local = () => localPath(scope, "TaskLocalPath", "TaskIsLocalPathVariable");
  const onServer = (method: string, ...args: Value[]) =>
    call(member(new Connection(data.get("ConnectionName"), scope).ftp(), method), ...args);
  const saved = data.get("TaskRemotePath") ?? "/";
  const remote = data.flag("TaskIsRemotePathVariable")
    ? scope.read(saved).code
    : scope.setting("RemotePath", saved, TEXT);
  const overwrite = scope.setting("OverwriteDestination", data.get("TaskOverwriteDest"), BOOLEAN) || undefined;
  if (data.flag("TaskIsTransferTypeASCII"))
    scope.unit.findings.note(
      scope.path,
      "Files are sent as they are. There is no ASCII mode, which would change their line ends.",
    );
  if (!data.flag("TaskStopOnFailure", true))
    scope.unit.findings.warn(scope.path, "It stops at the first file that fails, where SSIS would go on.");
  data.passOver("ConnectionName", "TaskLocalPath", "TaskIsLocalPathVariable");
  const operations: Record<string, () => Code> = {
    Send: () => onServer("send", local(), remote, { overwrite }),
    Receive: () => onServer("receive", remote, local(), { overwrite }),
    DeleteRemote: () => onServer("delete", remote),
    MakeDirRemote: () => onServer("createFolder", remote),
    RemoveDirRemote: () => onServer("deleteFolder", remote),
    DeleteLocal: () => call("deleteFile", local()),
    MakeDirLocal: () => call("createFolder", local()),
    RemoveDirLocal: () => call("deleteFolder", local()),
  };
  return chosen(operations, operation);
}
