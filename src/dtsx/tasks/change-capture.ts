// SSIS ties its CDC parts together by a variable. Here they share one capture.
import { Connection } from "../connection.js";
import { unmapped } from "../findings.js";
import type { Xml } from "../read/xml.js";
import type { Scope } from "../scope.js";
import { tableNameOf } from "../values/statement.js";
import { type Code, call, member } from "../write/code.js";
import type { Work } from "./task.js";

const OPERATIONS: Record<string, string> = {
  MarkInitialLoadStart: "markInitialLoadStart",
  MarkInitialLoadEnd: "markInitialLoadEnd",
  MarkCdcStart: "markStart",
  GetProcessingRange: "takeRange",
  MarkProcessedRange: "markProcessed",
  ResetCdcState: "reset",
};
const NEW_STATE =
  "Its state is kept in rowfuse's own table, and SSIS's is not carried over. Start with an initial load, or with markStart().";

export function captureControlOf(scope: Scope): Work {
  const { data } = scope.element;
  const operation = data.get("TaskOperation") ?? "";
  if (!Object.hasOwn(OPERATIONS, operation)) unmapped(`The operation ${operation} is not mapped.`);
  data.passOver("Connection", "StateConnection", "StateName", "StateTable", "AutomaticStatePersistence");
  return { code: call(member(captureOf(data.get("StateVariable") ?? "", scope), OPERATIONS[operation])) };
}

/** Its instance is called schema_table, unless it was given another name. */
export const tableOfSource = (source: Xml): string =>
  source.get("CDCEnabledTable")?.replace(/[[\]]/g, "") || (source.get("CaptureInstance") ?? "").replace("_", ".");

export function captureOf(stateVariable: string, scope: Scope): Code {
  const { root, project, module, findings } = scope.unit;
  const controlIn = (other: Xml, isIt: (control: Xml) => boolean) => other.descendants("CDCControlTask").find(isIt);
  const control =
    controlIn(root, (each) => each.get("StateVariable") === stateVariable) ??
    unmapped("No CDC Control task in the package keeps its state.");
  if (!control.flag("AutomaticStatePersistence"))
    unmapped("The package stores its CDC state by itself, in SSIS's own form.");
  if (root.descendants("ParameterBinding").some((binding) => binding.get("DtsVariableName") === stateVariable))
    unmapped(
      "The package's SQL takes apart the text of its CDC state, which is SSIS's own. Read the changes with capture.changes().",
    );
  const name = control.get("StateName") || "changes";
  const sources = [root, ...project.roots].flatMap((other) => {
    const variable = controlIn(other, (each) => each.get("StateName") === control.get("StateName"))?.get(
      "StateVariable",
    );
    const readsChanges = (part: Xml) => part.get("CaptureInstance") && part.get("StateVariable") === variable;
    return variable ? other.descendants("component").filter(readsChanges) : [];
  });
  // A package that only does the initial load names its tables in ordinary sources.
  const loaded = root
    .descendants("component")
    .flatMap(
      (part) => (part.all("input").length === 0 && (part.get("OpenRowset") || part.get("TableOrViewName"))) || [],
    );
  const tables = [
    ...new Set(
      sources.length > 0 ? sources.map(tableOfSource) : loaded.map((table) => tableNameOf(table).replace(/[[\]]/g, "")),
    ),
  ];
  if (tables.length === 0) unmapped("No package beside it says which tables its changes are of.");
  const instances = sources
    .map((source) => [tableOfSource(source), source.get("CaptureInstance")])
    .filter(([table, instance]) => table?.replace(".", "_") !== instance);
  findings.note(`CDC state ${name}`, NEW_STATE);
  const [source, state] = ["Connection", "StateConnection"].map((setting) =>
    new Connection(control.get(setting), scope).database(),
  );
  return module.constant(
    `${name} capture`,
    call("changeCapture", name, source, {
      tables,
      state,
      instances: instances.length > 0 ? Object.fromEntries(instances) : undefined,
    }),
  );
}
