// Which of a flow's columns a table is sent, in each mode.
import { CHANGE_COLUMNS } from "../../dsl/endpoints/change-columns.js";
import { isByKey } from "../../dsl/endpoints/database-options.js";
import type { TableSpec } from "../../dsl/endpoints/database-spec.js";
import type { DimensionLoad } from "../../runtime/plan/dimension.js";
import type { StepCheck } from "../graph/step-check.js";
import { checkOperationColumn } from "./changes.js";
import { checkTargets, type Placement, type Target } from "./destination-columns.js";

const OPTIONS = [
  "mode",
  "key",
  "create",
  "keepIdentity",
  "keepNulls",
  "checkConstraints",
  "fireTriggers",
  "tableLock",
  "rounds",
];

export interface LoadColumns {
  readonly targets: readonly Target[];
  readonly keys: readonly string[];
  /** Whether each row's `change_operation` says what to do with it. */
  readonly hasOperations: boolean;
  readonly dimension?: DimensionLoad;
}

export function checkLoadColumns(
  { columns, options }: TableSpec,
  placement: Placement,
  onError: "fail" | "redirect",
  check: StepCheck,
): LoadColumns {
  check.options(OPTIONS, options);
  const mode = check.choice("mode", ["append", "replace", "upsert", "delete", "changes"], options.mode ?? "append");
  const hasOperations = mode === "changes";
  if (hasOperations) checkOperationColumn(check);
  // A delete needs only its key, whatever else the table or the flow has.
  const declared = mode === "delete" ? undefined : columns;
  const all = checkTargets(declared, placement, onError, check, hasOperations ? CHANGE_COLUMNS : []);
  const keys = [options.key ?? []].flat().map((name) => check.column(name, all, "the destination").name);
  if (isByKey(mode) && keys.length === 0)
    check.fail(
      "invalid_option",
      `To ${hasOperations ? "apply changes" : mode}, a table needs its key.`,
      'Add key: "id".',
    );
  if (!isByKey(mode) && keys.length > 0 && options.create === undefined)
    check.fail("invalid_option", `To ${mode}, a table needs no key.`, 'Add mode: "upsert", or leave the key out.');
  if (mode === "delete" && options.create !== undefined)
    check.fail("invalid_option", "A delete cannot create its table.", "Leave create out.");
  for (const { name } of all.filter(({ name, from }) => keys.includes(name) && from === undefined))
    check.column(name, check.input, "the flow, and it is the table's key");
  return { targets: mode === "delete" ? all.filter(({ name }) => keys.includes(name)) : all, keys, hasOperations };
}
