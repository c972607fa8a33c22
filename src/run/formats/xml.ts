import type { Schema } from "../../../dsl/columns/column-type.js";
import type { DeclaredType } from "../../../dsl/columns/declared-type.js";
import { didYouMean } from "../../../dsl/did-you-mean.js";
import type { XmlSpec, XmlTable } from "../../../dsl/endpoints/xml-spec.js";
import { inputPlace } from "../../../runtime/connectors/input-files.js";
import { type Namespaces, parseField, parseRowPath } from "../../../runtime/connectors/xml/paths.js";
import type { TablePlan } from "../../../runtime/connectors/xml/table-match.js";
import { MAX_FIELD_SIZE } from "../../../runtime/connectors/xml/xml-parser.js";
import { XmlSource } from "../../../runtime/connectors/xml/xml-source.js";
import { invalidOption } from "../../../runtime/values/invalid-option.js";
import { bytesOf } from "../../../runtime/values/sizes.js";
import { type Connectors, encodingOf, fileColumnOf, pathOf } from "../connector-settings.js";
import { flagOf, refuseUnknownOptions } from "../options.js";

const DOCUMENT_OPTIONS = ["namespaces", "encoding", "maxFieldSize", "allowEmpty"];
const TABLE_OPTIONS = ["row", "paths", "id", "parentId", "fileColumn"];

export const connectors: Connectors<XmlSpec> = {
  async source(spec, { parameters, folder }) {
    const { options } = spec;
    refuseUnknownOptions(options, spec.tables ? DOCUMENT_OPTIONS : [...DOCUMENT_OPTIONS, ...TABLE_OPTIONS]);
    for (const table of Object.values(spec.tables ?? {})) refuseUnknownOptions(table, [...TABLE_OPTIONS, "columns"]);
    const tables = Object.values(spec.tables ?? [{ ...options, columns: spec.columns } as XmlTable]);
    if (tables.some(({ parentId }) => parentId !== undefined) && tables.every(({ id }) => id === undefined)) {
      throw invalidOption(
        "parentId",
        tables.find(({ parentId }) => parentId)?.parentId,
        "Give the parent table an id.",
      );
    }
    const text = parameters.resolve(spec.text);
    if ("text" in spec && typeof text !== "string") throw invalidOption("text", text, "Give text, or a Ref to text.");
    const { encoding } = options;
    return new XmlSource(typeof text === "string" ? { text } : inputPlace(pathOf(spec, parameters), folder), {
      tables: tables.map((table) => planOf(table, options.namespaces ?? {})),
      encoding: encoding === undefined ? undefined : ((await encodingOf(encoding)) ?? "utf-8"),
      maxFieldSize: bytesOf("maxFieldSize", options.maxFieldSize ?? MAX_FIELD_SIZE, 256 * 2 ** 20),
      allowEmpty: flagOf("allowEmpty", options.allowEmpty ?? false),
    });
  },
};

function planOf(table: XmlTable, namespaces: Namespaces): TablePlan {
  const declared: [string, DeclaredType][] = Array.isArray(table.columns)
    ? table.columns
    : Object.entries(table.columns);
  const columns: Schema = declared.map(([name, { type }]) => ({ name, type }));
  const names = columns.map(({ name }) => name);
  const generated = new Map<string | undefined, "id" | "parentId" | "file">([[fileColumnOf(table, columns), "file"]]);
  for (const option of ["id", "parentId"] as const) {
    const name = table[option];
    const kind = columns.find((column) => column.name === name)?.type.kind;
    if (name !== undefined && (generated.has(name) || (kind !== "int" && kind !== "bigint"))) {
      throw invalidOption(option, name, "Give the name of a column of its own that is declared as t.int().");
    }
    generated.set(name, option);
  }
  const paths = new Map(Object.entries(table.paths ?? {}));
  for (const name of paths.keys()) {
    if (generated.has(name)) throw invalidOption("paths", name, "That column is generated, so it has no path.");
    if (!names.includes(name)) throw invalidOption("paths", name, `It is not a column. ${didYouMean(name, names)}`);
  }
  return {
    row: parseRowPath(table.row, namespaces),
    fields: names.map((name) => generated.get(name) ?? parseField(name, paths.get(name), namespaces)),
  };
}
