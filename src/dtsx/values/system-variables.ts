import { unmapped } from "../findings.js";
import type { Xml } from "../read/xml.js";
import type { Unit } from "../unit.js";
import { type Code, call, js, type Value } from "../write/code.js";
import { literalOf } from "./literals.js";
import { BOOLEAN, INTEGER, MOMENT, type Readable, type SsisType, TEXT, typeCode } from "./types.js";

/** The task, container or handler that reads one. */
interface Reader {
  readonly unit: Unit;
  readonly element: Xml;
  readonly path: string;
  readonly parent: Reader | undefined;
  readonly lineage: readonly Reader[];
  readonly handled: Reader | undefined;
}

const SAVED: Record<string, [property: string, type: SsisType]> = {
  PackageID: ["DTSID", TEXT],
  VersionGUID: ["VersionGUID", TEXT],
  VersionComments: ["VersionComments", TEXT],
  VersionBuild: ["VersionBuild", INTEGER],
  VersionMajor: ["VersionMajor", INTEGER],
  VersionMinor: ["VersionMinor", INTEGER],
  CreatorName: ["CreatorName", TEXT],
  CreatorComputerName: ["CreatorComputerName", TEXT],
  CreationDate: ["CreationDate", MOMENT],
  LocaleID: ["LocaleID", INTEGER],
};

const computed = (type: SsisType, value: Value): [SsisType, Code] => [
  type,
  call("computed", typeCode(type), js`() => ${value}`),
];
const byExpression = (type: SsisType, text: string): [SsisType, Code] => [
  type,
  call("computed", typeCode(type), call("expr", text)),
];

/** SSIS keeps these to the second. */
const localTime = (start: Code): [SsisType, Code] => [
  MOMENT,
  call("computed", typeCode(MOMENT), { start }, js`({ start }) => start.toPlainDateTime().with({ millisecond: 0 })`),
];

export function systemVariable(name: string, scope: Reader): Readable {
  const [type, value] = definitionOf(name, scope);
  return { type, code: scope.unit.systemValue(name, value) };
}

function definitionOf(name: string, scope: Reader): [SsisType, Code] {
  const { root, findings } = scope.unit;
  const handled = () => scope.handled ?? unmapped(`System::${name} has a value only in an event handler.`);
  if (Object.hasOwn(SAVED, name)) {
    const [property, type] = SAVED[name];
    return computed(
      type,
      literalOf(root.get(property) ?? (name === "VersionMajor" ? "1" : ""), type, `System::${name}`),
    );
  }
  switch (name) {
    case "PackageName":
      return [TEXT, js`system.workflowName`];
    case "TaskName":
      return computed(TEXT, scope.element.name);
    case "MachineName":
      return [TEXT, js`system.machineName`];
    case "UserName":
      return [TEXT, js`system.userName`];
    case "ExecutionInstanceGUID":
      return byExpression(TEXT, "(DT_WSTR,38)@[System::ExecutionInstanceGUID]");
    case "StartTime":
      return localTime(js`system.startTime`);
    case "ContainerStartTime":
    case "EventHandlerStartTime":
      return localTime(scope.lineage.length === 1 ? js`system.startTime` : js`system.taskStartTime`);
    case "TaskID":
      return computed(TEXT, scope.element.get("DTSID") ?? "");
    case "ParentContainerGUID":
      return computed(TEXT, scope.parent?.element.get("DTSID") ?? "");
    case "ServerExecutionID":
      return computed({ name: "I8" }, 0n);
    case "InteractiveMode":
    case "OfflineMode":
      return computed(BOOLEAN, false);
    case "SourceName":
    case "ErrorDescription":
      return handled() && byExpression(TEXT, `@[System::${name}]`);
    case "ErrorCode":
      findings.note(scope.path, "System::ErrorCode is always -1, as rowfuse's errors have names and not numbers.");
      return handled() && computed(INTEGER, -1);
    case "SourceID":
    case "SourceDescription":
    case "SourceParentGUID": {
      findings.note(
        scope.path,
        `System::${name} is of the task that has the handler, even for an event from within it.`,
      );
      const owner = name === "SourceParentGUID" ? handled().parent : handled();
      return computed(TEXT, owner?.element.get(name === "SourceDescription" ? "Description" : "DTSID") ?? "");
    }
    default:
      return unmapped(`There is no counterpart of the variable System::${name}.`);
  }
}
