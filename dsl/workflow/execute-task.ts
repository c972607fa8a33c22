import { CallSite } from "../call-site.js";
import type { Columns } from "../columns/columns.js";
import type { DatabaseSpec } from "../endpoints/database-spec.js";
import { Endpoint } from "../endpoints/endpoint.js";
import { namesOfPlaceholders, outputVariablesOf, placeholders, Sql } from "../endpoints/sql.js";
import { misuse } from "../errors.js";
import type { ColumnSetting } from "./actions.js";
import { type Builder, checkOptions, schemaOf } from "./arguments.js";
import { Ref } from "./ref.js";
import { Task } from "./task.js";

const WORDS_IN_NAME = 3;

export interface ExecuteOptions {
  readonly row?: Columns;
  readonly outputs?: Columns;
  readonly into?: unknown;
  readonly sets?: unknown;
}

export function executeTask(builder: Builder, database: DatabaseSpec, given: unknown, options: ExecuteOptions): Task {
  checkOptions(builder, options, ["row", "outputs", "into", "sets"]);
  const statement: unknown = typeof given === "function" ? given(placeholders("output")) : given;
  if (!(statement instanceof Sql)) {
    throw misuse(
      builder,
      "execute() takes SQL that is tagged with sql.",
      "Write db.execute(sql`delete from staging`).",
    );
  }
  const { row, outputs, into, sets } = options;
  if ([row, outputs, into].filter(Boolean).length > 1) throw misuse(builder, "Give only one of row, outputs and into.");
  if (sets !== undefined && (row || outputs || into)) throw misuse(builder, "Give sets without row, outputs or into.");
  if (outputs && outputVariablesOf(statement).length > 0)
    throw misuse(builder, "Give only one of outputs and sql.output().");
  const recordset = into instanceof Endpoint && into.spec.kind === "recordset" ? into.spec : undefined;
  if (into !== undefined && recordset === undefined) throw misuse(builder, "The option into takes a recordset.");
  const results = schemaOf(builder, row ?? outputs);
  const declared = outputs ? results.map(({ name }) => name) : [];
  const undeclared = namesOfPlaceholders(statement, "output").find((name) => !declared.includes(name));
  if (undeclared !== undefined)
    throw misuse(builder, `The output ${JSON.stringify(undeclared)} is not among its outputs.`);
  const gives = row ? "row" : outputs ? "outputs" : undefined;
  return new Task({
    kind: "execute",
    name: nameOf(statement),
    site: new CallSite(builder),
    database,
    statement,
    gives,
    into: recordset,
    ...(sets !== undefined && { sets: columnSettingsOf(builder, sets) }),
    results,
  });
}

function columnSettingsOf(builder: Builder, sets: unknown): ColumnSetting[] {
  const refuse = () =>
    misuse(builder, "The option sets takes a variable for each column.", "Write { sets: { total: variable } }.");
  if (typeof sets !== "object" || sets === null || Array.isArray(sets)) throw refuse();
  return Object.entries(sets).map(([column, given]) => {
    if (given instanceof Ref && given.source.kind === "variable") return { column, variable: given.source };
    throw refuse();
  });
}

/** Its first words, up to anything that could be a value. */
function nameOf({ parts: [part] }: Sql): string {
  const first = typeof part === "object" && part.kind === "marked" ? part.text : part;
  const text = typeof first === "string" ? first.replace(/--.*|\/\*[\s\S]*?\*\/|\bif (not )?exists\b/gi, " ") : "";
  const words = /^[\s\p{L}\p{N}_.*]*/u.exec(text)?.[0].trim().split(/\s+/) ?? [];
  return words.slice(0, WORDS_IN_NAME).join(" ") || "execute";
}
