import { CallSite } from "../call-site.js";
import { DeclaredType } from "../columns/declared-type.js";
import type { TableOptions } from "../endpoints/database-options.js";
import type { DatabaseSpec } from "../endpoints/database-spec.js";
import { Endpoint } from "../endpoints/endpoint.js";
import { csv } from "../endpoints/flat-file.js";
import type { CsvOptions } from "../endpoints/flat-file-spec.js";
import { stepNode } from "../flow/step-node.js";
import type { Link, StepArguments, StepKind } from "../steps/nodes.js";
import type { TableField } from "./actions.js";
import { type Builder, checkOptions, checkText } from "./arguments.js";
import { labelOfRef, type Setting, TEXT } from "./ref.js";
import { Task } from "./task.js";

const OF_FILE = ["delimiter", "rowDelimiter", "qualifier", "encoding", "skipRows"] as const;
const OF_TABLE = ["keepNulls", "keepIdentity", "checkConstraints", "fireTriggers", "tableLock"] as const;

/**
 * How `bulkInsert` reads its file and loads its table. The defaults are those of `csv` and `table`, but an identity
 * column's field is ignored unless `keepIdentity` is true.
 * @example const options: BulkInsertOptions = { delimiter: "|", skipRows: 1, keepIdentity: true };
 */
export interface BulkInsertOptions
  extends Pick<CsvOptions, (typeof OF_FILE)[number]>,
    Pick<TableOptions, (typeof OF_TABLE)[number]> {
  readonly delimiter?: Setting<string>;
}

export function bulkInsertTask(
  builder: Builder,
  database: DatabaseSpec,
  name: Setting<string>,
  path: Setting<string>,
  options: BulkInsertOptions,
): Task {
  checkText(builder, name, "a table's name");
  checkText(builder, path, "a path");
  checkOptions(builder, options, [...OF_FILE, ...OF_TABLE]);
  const site = new CallSite(builder);
  const given = (names: readonly string[]) =>
    Object.fromEntries(Object.entries(options).filter(([option]) => names.includes(option)));
  const [ofFile, ofTable] = [given(OF_FILE), given(OF_TABLE)];
  const table = { kind: "table", database, name, options: ofTable } as const;
  const step = <Kind extends StepKind>(kind: Kind, args: StepArguments[Kind], ...inputs: Link[]): Link => ({
    node: stepNode(kind, args, inputs, undefined, {}, site),
    port: "main",
  });

  function sinksFor(fields: readonly TableField[]): Link[] {
    const columns = fields.map(({ name, type }) => [name, new DeclaredType(type)] as const);
    const read = step("source", { endpoint: csv(path, columns, { ...ofFile, header: false }) });
    const loaded = step("select", { columns: fields.flatMap(({ name, isIgnored }) => (isIgnored ? [] : name)) }, read);
    return [step("destination", { endpoint: new Endpoint(table) }, loaded)];
  }

  return new Task({
    kind: "dataFlow",
    name: `bulk insert ${labelOfRef(name)}`,
    site,
    sinks: sinksFor([{ name: "field", type: TEXT, isIgnored: false }]),
    shapedBy: { table, sinksFor },
  });
}
