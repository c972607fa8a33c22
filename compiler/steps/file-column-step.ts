// What importColumn and exportColumn share. Both wait for files, so they run on the script operator.
import { type Column, describeType, type OnError } from "../../dsl/columns/column-type.js";
import type { GivenOptions } from "../../dsl/steps/nodes.js";
import { Ref } from "../../dsl/workflow/ref.js";
import { checkedOptions } from "../../runtime/operators/file-columns/options.js";
import { type FileColumnSettings, MAP_PATHS_KEY, OPTIONS_KEY } from "../../runtime/operators/file-columns/settings.js";
import type { GuardedColumn } from "../../runtime/plan/guarded-column.js";
import type { Behavior } from "../graph/graph.js";
import type { StepCheck } from "../graph/step-check.js";
import { scriptBehavior } from "./script-behavior.js";

const TEXT_OPTIONS = ["encoding", "expectBom", "bom"];

interface FileColumnStep {
  readonly task: Omit<FileColumnSettings, "step">;
  readonly reads: readonly string[];
  readonly adds: readonly GuardedColumn[];
  /** What a row whose file cannot be used does. */
  readonly onError: OnError;
  readonly concurrency: number;
}

export function checkPathColumn({ path }: GivenOptions, check: StepCheck): Column {
  if (typeof path !== "string") {
    const hint = 'Write { path: "file_name", folder: "files" }.';
    check.fail("invalid_option", "The option path must name the column that holds each row's path.", hint);
  }
  const column = check.column(path);
  if (column.type.kind !== "string" && column.type.kind !== "uuid") refuseType(column, "a path", "t.string()", check);
  return column;
}

/** Says what the files hold, and hands the options that a run needs to the step's `using`. */
export function checkContent(column: Column, given: GivenOptions, check: StepCheck): FileColumnSettings["holds"] {
  const { kind } = column.type;
  if (kind !== "string" && kind !== "bytes") refuseType(column, "a file's contents", "t.string() or t.bytes()", check);
  for (const option of TEXT_OPTIONS.filter((name) => kind === "bytes" && given[name] !== undefined)) {
    check.fail("invalid_option", `The option ${option} is for text, not bytes.`, "Leave it out.", column.name);
  }
  const known = Object.entries(given).filter(([, value]) => !(value instanceof Ref));
  check.settings(() =>
    checkedOptions({ ...(given.folder instanceof Ref && { folder: "." }), ...Object.fromEntries(known) }),
  );
  check.using = Object.freeze({ ...check.using, [OPTIONS_KEY]: given });
  return kind === "string" ? "text" : "bytes";
}

export function fileColumnBehavior({ task, adds, ...settings }: FileColumnStep, check: StepCheck): Behavior {
  const outputs = [{ port: "main", kept: check.input, columns: adds }];
  return {
    ...scriptBehavior({ ...settings, gives: "columns", outputs, builtIn: (step) => ({ ...task, step }) }, check),
    effects: {
      canFail: true,
      hasSideEffects: task.kind === "exportColumn",
      varies: "uses the files that its rows name",
    },
    runValues: ({ mapPaths }) => ({ [MAP_PATHS_KEY]: mapPaths }),
  };
}

function refuseType({ name, type }: Column, role: string, wanted: string, check: StepCheck): never {
  const reason = `The column ${JSON.stringify(name)} is ${describeType(type)}, which cannot hold ${role}.`;
  return check.fail("type_mismatch", reason, `Use a ${wanted} column.`, name);
}
