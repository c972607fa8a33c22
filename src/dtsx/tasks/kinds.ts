// A task's type has many spellings, and its name may be in any language, so it is known by the element of its settings.
import { Unmapped } from "../findings.js";
import { dataFlowOf } from "../flow/data-flow.js";
import { isMicrosofts } from "../read/package.js";
import type { Scope } from "../scope.js";
import { attributesOf, refuseOtherChildren, refuseUnreadSettings } from "../unread.js";
import { assignmentOf } from "./assignments.js";
import { bulkInsertOf } from "./bulk-insert.js";
import { captureControlOf } from "./change-capture.js";
import { childPackageOf } from "./child-package.js";
import { fileSystemOf, ftpOf } from "./file-tasks.js";
import { mailOf, processOf } from "./mail-and-programs.js";
import { scriptTaskOf } from "./script-task.js";
import { executeSqlOf } from "./sql-tasks.js";
import type { Task, Work } from "./task.js";

const KINDS: Record<string, (scope: Scope) => Work> = {
  SqlTaskData: executeSqlOf,
  BulkInsertTaskData: bulkInsertOf,
  ExpressionTask: (scope) => ({ code: assignmentOf(scope.element.data.get("Expression") ?? "", scope) }),
  ExecutePackageTask: childPackageOf,
  FileSystemData: fileSystemOf,
  FtpData: ftpOf,
  SendMailTaskData: mailOf,
  ExecuteProcessData: processOf,
  CDCControlTask: captureControlOf,
};

const KNOWN_CHILDREN: Record<string, string[]> = {
  SqlTaskData: ["ParameterBinding", "ResultBinding"],
  SendMailTaskData: ["Attachment"],
  FileSystemData: [],
  FtpData: [],
  ExecuteProcessData: [],
  BulkInsertTaskData: [],
};

export function workOf(task: Task): Work {
  const { element } = task.scope;
  const { data } = element;
  const [type] = (element.get("ExecutableType") ?? element.get("CreationName") ?? "").split(",");
  if (data.tag === "pipeline" || /\.Pipeline(\.\d)?$/i.test(type)) return dataFlowOf(task);
  if (/^(ScriptProject|ActiveXScript)/.test(data.tag) || /(^|\.)(ActiveX)?ScriptTask$/.test(type))
    return scriptTaskOf(task);
  const isThirdParty =
    !isMicrosofts(type) && !(type.startsWith("{") && /Microsoft/.test(element.get("TaskContact") ?? ""));
  if (isThirdParty) throw new Unmapped(`It is the third-party task ${type}.`, "third-party");
  // A task whose settings are all defaults saves none.
  const tag = data.tag || (/ExecuteProcess$/.test(type) ? "ExecuteProcessData" : "");
  if (!Object.hasOwn(KINDS, tag) || /DbMaintenance(?!TSQL)/.test(type))
    throw new Unmapped(`There is no counterpart of the task ${type}.`);
  if (Object.hasOwn(KNOWN_CHILDREN, tag)) refuseOtherChildren(data, KNOWN_CHILDREN[tag]);
  // Most settings are saved under the names by which configurations set them.
  for (const [name, value] of element.assigned) data.assigned.set(name, value);
  const work = KINDS[tag](task.scope);
  element.passOver(...data.asked);
  refuseUnreadSettings(attributesOf(data));
  return work;
}
