// Checks a load against its table, and settles how each column is sent.
import type { Column } from "../../dsl/columns/column-type.js";
import { isByKey, type LoadMode } from "../../dsl/endpoints/database-options.js";
import { CompileError, RunError } from "../../dsl/errors.js";
import type { DatabaseColumn } from "../plan/database-column.js";
import type { DimensionLoad } from "../plan/dimension.js";
import { sentType } from "../values/column-fit.js";
import { showValue } from "../values/problem.js";
import { findColumn, matchColumn } from "./column-matching.js";
import type { BulkColumn, Dialect, LoadFlags, Referrer, Table } from "./dialect.js";
import type { Language } from "./language.js";
import { showTable } from "./table-name.js";

interface LoadColumn extends Column {
  readonly isKey: boolean;
  /** The flow's name for it. Undefined for one that is declared, and that the flow has nothing for. */
  readonly from: string | undefined;
}

export interface LoadSettings extends LoadFlags {
  readonly table: readonly string[];
  readonly columns: readonly LoadColumn[];
  readonly mode: LoadMode;
  readonly language: Language;
  readonly create: boolean;
  readonly rounds: boolean;
  readonly keepIdentity: boolean | undefined;
  readonly redirects: boolean;
  /** Each row ends with a value that says whether it is a delete. */
  readonly hasOperations: boolean;
  readonly dimension?: DimensionLoad;
}

interface SentColumn extends BulkColumn {
  readonly isKey: boolean;
}

export interface LoadPlan {
  readonly table: Table;
  readonly isNew: boolean;
  /** Looked for only where it matters: in a replace, and with rejects. */
  readonly referrers: readonly Referrer[];
  /** For each of the load's columns, the table's column that it is sent to, if it is sent. */
  readonly stored: readonly (DatabaseColumn | undefined)[];
  readonly sent: readonly SentColumn[];
  /** Rows go by way of a staging table, or one by one where there can be none. */
  readonly isIndirect: boolean;
}

export function planLoad(
  settings: LoadSettings,
  existing: Table | undefined,
  referrers: readonly Referrer[],
  dialect: Dialect,
): LoadPlan {
  const { columns, mode, dimension } = settings;
  const found = existing ?? newTable(settings, dialect);
  const table = settings.rounds
    ? { ...found, columns: found.columns.map((column) => ({ ...column, rounds: true })) }
    : found;
  const title = `The table ${showTable(table.name)}`;
  const stored = columns.map((column) => {
    const target = matchColumn(column, table.columns, title, "write");
    return column.from !== undefined && isSent(column, target, settings) ? target : undefined;
  });
  const sent = columns.flatMap(({ type, isKey }, index) => {
    const column = stored[index];
    if (column && stored.indexOf(column) < index) refuse("duplicate_column", column, "is filled twice", "Drop one.");
    return column ? [{ column, type: sentType(type, column), isKey }] : [];
  });
  if (sent.length === 0)
    throw new RunError({ code: "no_columns", reason: `${title} would get none of the flow's columns.` });
  const kept = dimension?.kept.map(({ name }) => findColumn(name, table.columns, title)) ?? [];
  const lacking = table.columns.find((column) => column.isRequired && ![...stored, ...kept].includes(column));
  if (lacking && (!isByKey(mode) || dimension))
    refuse("missing_column", lacking, "needs a value, and the flow has none", "Derive it, or fill it with { map }.");
  return {
    table,
    isNew: existing === undefined,
    referrers,
    stored,
    sent,
    isIndirect: isIndirect(settings, sent, dialect),
  };
}

function newTable({ table, columns, dimension }: LoadSettings, dialect: Dialect): Table {
  const kept = dimension?.kept.map((column) => ({ ...column, isKey: false })) ?? [];
  // A placeholder has no attributes yet.
  const given = columns
    .filter(({ name }) => !kept.some((column) => column.name === name))
    .map((column) => (dimension?.inferred ? { ...column, type: { ...column.type, nullable: true } } : column));
  return {
    name: table,
    columns: [...given, ...kept].map(({ name, type, isKey }) =>
      dialect.columnOf(name, dialect.nativeOf(type, isKey), type.nullable && !isKey),
    ),
  };
}

/** In place of a SQL Server table, SQLite's `integer primary key` is just a key. */
export const isIdentity = (column: DatabaseColumn, language: Language): boolean =>
  column.identity !== undefined && !(language.isTransact && column.isPlainKey);

function isSent(
  { isKey }: LoadColumn,
  column: DatabaseColumn,
  { mode, keepIdentity, language }: LoadSettings,
): boolean {
  if (mode === "delete") return isKey;
  if (column.isComputed) refuse("type_mismatch", column, "is computed by the database", "Drop it from the flow.");
  if (column.identity === "always" && keepIdentity === undefined) {
    const hint = "Set keepIdentity: true to store the flow's values, or false to have the database number the rows.";
    refuse("invalid_option", column, "is an identity, and the flow has values for it", hint);
  }
  if (!isIdentity(column, language) || keepIdentity !== false) return true;
  if (isKey && isByKey(mode))
    refuse("invalid_option", column, "is the key, so new rows must keep their values", "Set keepIdentity: true.");
  return false;
}

function isIndirect(settings: LoadSettings, sent: readonly SentColumn[], dialect: Dialect): boolean {
  const byKey = isByKey(settings.mode);
  const skipped = (["checkConstraints", "fireTriggers"] as const).filter((flag) => !settings[flag]);
  for (const flag of skipped.filter((flag) => !dialect.canSkip.includes(flag) || (dialect.hasBulkFlags && byKey))) {
    const reason = `${dialect.name} cannot load with ${flag}: false${dialect.canSkip.includes(flag) ? ` in mode "${settings.mode}"` : ""}.`;
    throw new CompileError({ code: "invalid_option", reason, hint: "Leave that option out." });
  }
  const defaulted = settings.keepNulls
    ? []
    : sent.filter(({ column, type }) => type.nullable && column.default !== undefined);
  const unseen = dialect.staging && defaulted.find(({ column }) => column.default === null)?.column;
  const wantsStage = sent.some(({ column }) => column.refusesBulk) || (defaulted.length > 0 && !unseen);
  const isStaged =
    byKey || (dialect.hasBulkFlags ? (wantsStage || settings.redirects) && skipped.length === 0 : wantsStage);
  if (isStaged && unseen)
    refuse(
      "invalid_option",
      unseen,
      "has a default that this login cannot see",
      "Grant it VIEW DEFINITION, or keep the nulls.",
    );
  return isStaged;
}

function refuse(code: string, { name }: DatabaseColumn, complaint: string, hint: string): never {
  throw new RunError({ code, reason: `The table's column ${showValue(name)} ${complaint}.`, hint, column: name });
}
