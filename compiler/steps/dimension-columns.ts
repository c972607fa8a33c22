// Which of a flow's columns a dimension is sent, and which it fills by itself.
import { type Column, type ColumnType, describeType } from "../../dsl/columns/column-type.js";
import { CHANGE_COLUMNS, CHANGE_OPERATION, CHANGE_TIME } from "../../dsl/endpoints/change-columns.js";
import type { TableSpec } from "../../dsl/endpoints/database-spec.js";
import type { DimensionLoadOptions } from "../../dsl/endpoints/dimension-options.js";
import { attributesOf, type DimensionShape } from "../../runtime/plan/dimension.js";
import { showValue } from "../../runtime/values/problem.js";
import { namesOf } from "../graph/graph.js";
import type { StepCheck } from "../graph/step-check.js";
import { checkOperationColumn } from "./changes.js";
import { checkTargets, type Placement, type Target } from "./destination-columns.js";
import { checkDimension, checkNames, DIMENSION_OPTIONS, markersOf, TIME_KINDS } from "./dimension-options.js";
import type { LoadColumns } from "./load-columns.js";

export function checkDimensionColumns(
  table: TableSpec,
  placement: Placement,
  onError: "fail" | "redirect",
  check: StepCheck,
): LoadColumns {
  const options = table.dimension as DimensionLoadOptions;
  check.options(["create", "checkConstraints", "fireTriggers"], table.options);
  check.options([...DIMENSION_OPTIONS, "untracked", "changedAt", "updateHistory"], options);
  const untracked = checkNames(options.untracked, check);
  const shape = checkDimension(options, check, untracked);
  const hasOperations = namesOf(check.input).includes(CHANGE_OPERATION);
  checkHistory(shape, hasOperations, table.options.create !== undefined && shape.surrogateKey === undefined, check);

  const time = checkTime(options, shape, check);
  const own = markersOf(shape);
  const listed = [...shape.key, ...attributesOf(shape), ...untracked];
  const declared = table.columns && check.entries(table.columns, "columns");
  const spare = [...CHANGE_COLUMNS, ...(time ? [time.name] : [])].filter((name) => !listed.includes(name));
  const targets = checkTargets(
    declared?.filter(([name]) => !own.includes(name)),
    placement,
    onError,
    check,
    spare,
  ).filter(({ from }) => from !== undefined);
  for (const name of listed) check.column(name, targets, "the flow");
  for (const { name } of targets.filter(({ name }) => !listed.includes(name))) refuseUnlisted(name, own, check);

  const given = check.declaredColumns(declared?.filter(([name]) => own.includes(name)) ?? [], "fail");
  const kept = keptColumns(shape, time).map((column) => given.find(({ name }) => name === column.name) ?? column);
  const start: Target[] =
    time && shape.period
      ? [{ name: shape.period.start, type: time.type, from: time.name, onError, isUnchanged: true }]
      : [];
  const updateHistory = check.flag("updateHistory", options.updateHistory ?? false);
  return {
    targets: [...targets, ...start],
    keys: shape.key,
    hasOperations,
    dimension: { ...shape, kept, updateHistory: updateHistory && shape.type1.length > 0 },
  };
}

function checkHistory(shape: DimensionShape, hasOperations: boolean, lacksSurrogate: boolean, check: StepCheck): void {
  const hasVersions = shape.current !== undefined || shape.period !== undefined;
  if (hasOperations) checkOperationColumn(check);
  if (hasOperations && !hasVersions) {
    const hint = `Add current, or start and end. Or leave the deletes out, and drop ${CHANGE_OPERATION}.`;
    check.fail("invalid_option", "The flow may delete members, and the dimension has no way to say so.", hint);
  }
  if (hasVersions && lacksSurrogate)
    check.fail(
      "invalid_option",
      "A dimension that is created needs a key for its versions.",
      'Add surrogateKey: "customer_key".',
    );
}

function checkTime(
  { changedAt }: DimensionLoadOptions,
  { period }: DimensionShape,
  check: StepCheck,
): Column | undefined {
  if (period === undefined && changedAt !== undefined)
    check.fail("invalid_option", "The option changedAt needs a place to keep the times.", "Add start and end.");
  const column =
    changedAt === undefined ? check.input.find(({ name }) => name === CHANGE_TIME) : check.column(changedAt);
  if (period === undefined || column === undefined) return undefined;
  if (TIME_KINDS.includes(column.type.kind) && !column.type.nullable) return column;
  const reason = `The column ${showValue(column.name)} is ${describeType(column.type)}, and must say when each row took effect.`;
  return check.fail("type_mismatch", reason, "Make it a date or a timestamp that is not nullable.", column.name);
}

function refuseUnlisted(name: string, own: readonly string[], check: StepCheck): never {
  const [complaint, hint] = own.includes(name)
    ? ["is one that the dimension fills by itself", "Drop it, or if it is each row's time, name it as changedAt."]
    : [
        "is in none of the lists, so its changes would be lost",
        "List it as fixed, type1, type2 or untracked, or drop it.",
      ];
  return check.fail("unmapped_column", `The column ${showValue(name)} ${complaint}.`, hint, name);
}

function keptColumns({ period, current, inferred }: DimensionShape, time: Column | undefined): Column[] {
  const timeType: ColumnType = time?.type ?? { kind: "timestamp", nullable: false };
  const flagType = (value: unknown, nullable = false): ColumnType =>
    typeof value === "string"
      ? { kind: "string", maxLength: Math.max(value.length, String(current?.no).length), nullable }
      : typeof value === "number"
        ? { kind: "int", bits: 32, nullable }
        : { kind: "boolean", nullable };
  return [
    period && { name: period.start, type: { ...timeType, nullable: inferred !== undefined } },
    period && { name: period.end, type: { ...timeType, nullable: true } },
    current && { name: current.column, type: flagType(current.yes, current.no === null) },
    inferred?.column === undefined ? undefined : { name: inferred.column, type: flagType(false) },
  ].filter((column) => column !== undefined);
}
