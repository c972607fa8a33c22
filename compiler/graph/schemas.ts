import type { Column, OnError, Schema } from "../../dsl/columns/column-type.js";
import { ERROR_COLUMNS, SOURCE_ERROR_COLUMNS } from "../../runtime/batch/error-columns.js";
import { problemColumnOf } from "../../runtime/batch/reference-columns.js";
import type { GuardedColumn } from "../../runtime/plan/guarded-column.js";
import type { StepCheck } from "./step-check.js";

const isErrorColumn = (name: string) => ERROR_COLUMNS.some((column) => column.name === name);

export const nullable = <C extends Column>(column: C): C => ({ ...column, type: { ...column.type, nullable: true } });

/** Without what a step has noted on them, which later steps must not inherit. */
export const plainColumns = (columns: Schema): Column[] => columns.map(({ name, type }) => ({ name, type }));

/** The columns as a lookup's reference in a database gives them: each null if it is bad, and followed by its problem. */
export const withProblemColumns = (schema: Schema): Schema =>
  schema.flatMap(({ name, type }) => [nullable({ name, type }), problemColumnOf(name)]);

/** Adds columns at the end. One that has the name of an existing column takes its place. */
export function withColumns(schema: Schema, added: Schema): Schema {
  const columns = new Map(schema.map((column) => [column.name, column]));
  for (const { name, type } of added) columns.set(name, { name, type });
  return [...columns.values()];
}

/** A step's outputs, with `errors` if any of its modes redirects: the input, then the error columns. */
export function withRejects(outputs: Record<string, Schema>, check: StepCheck, modes: readonly OnError[]) {
  if (!modes.includes("redirect")) return outputs;
  for (const { name } of check.input.filter((column) => isErrorColumn(column.name))) {
    const reason = `A reject gets a column ${JSON.stringify(name)}, and the flow has one already.`;
    check.fail("duplicate_column", reason, "Rename or drop it before this step.", name);
  }
  return { ...outputs, errors: [...check.input, ...ERROR_COLUMNS] };
}

/** The same for a step whose rejects have no input row. */
export function withSourceRejects(
  outputs: Record<string, Schema>,
  onError: OnError,
  columns: readonly GuardedColumn[],
): Record<string, Schema> {
  const redirects = onError === "redirect" || columns.some((column) => column.onError === "redirect");
  return redirects ? { ...outputs, errors: SOURCE_ERROR_COLUMNS } : outputs;
}

/** The input columns that a step needs for its rejects. */
export function inputOfRejects(wanted: (port: string) => readonly string[]): string[] {
  return wanted("errors").filter((name) => !isErrorColumn(name));
}
