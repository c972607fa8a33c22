import type { CodeBlockWriter } from "ts-morph";
import { type ColumnType, describeType } from "../../dsl/columns/column-type.js";
import { printable } from "../../dsl/wording.js";
import { IndentationText, Project } from "../ts-morph.js";

export interface InferredColumn {
  readonly name: string;
  readonly type: ColumnType;
  readonly note?: string;
}

/** Code, or a declaration of columns, or a block of lines in braces. */
export type Part = string | { readonly columns: readonly InferredColumn[] } | { readonly lines: readonly Part[][] };

/** Plain data as an object literal's entries. Those that are undefined are left out. */
export function entriesOf(options: object): string[] {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return given.map(([name, value]) => {
    const text = typeof value === "object" ? `{ ${entriesOf(value).join(", ")} }` : JSON.stringify(value);
    return `${keyOf(name)}: ${text}`;
  });
}

export function keyOf(name: string): string {
  if (name === "__proto__") return '["__proto__"]';
  return /^[a-z_$][\w$]*$/i.test(name) ? name : JSON.stringify(name);
}

/** The end of a call whose last argument is these options, if there are any. */
export function endOfCall(options: object): string {
  const entries = entriesOf(options);
  return entries.length > 0 ? `, { ${entries.join(", ")} })` : ")";
}

/** @param imports From rowfuse, besides `t`. */
export function moduleText(
  imports: readonly string[],
  statements: readonly string[],
  exported: readonly Part[],
): string {
  const manipulationSettings = { indentationText: IndentationText.TwoSpaces };
  const project = new Project({ useInMemoryFileSystem: true, skipLoadingLibFiles: true, manipulationSettings });
  const file = project.createSourceFile("columns.ts");
  file.addImportDeclaration({ namedImports: [...imports, "t"].sort(), moduleSpecifier: "rowfuse" });
  file.addStatements((writer) => {
    for (const statement of statements) writer.newLine().writeLine(statement);
    write(writer.newLine(), ["export default ", ...exported, ";"]);
  });
  return file.getFullText();
}

function write(writer: CodeBlockWriter, parts: readonly Part[]): CodeBlockWriter {
  for (const part of parts) {
    if (typeof part === "string") writer.write(part);
    else if ("columns" in part) writeColumns(writer, part.columns);
    else writer.inlineBlock(() => part.lines.map((line) => write(writer, line).write(",").newLine()));
  }
  return writer;
}

/** JavaScript would reorder keys such as "2024", and give `__proto__` another meaning, so those need the list form. */
function writeColumns(writer: CodeBlockWriter, columns: readonly InferredColumn[]): void {
  const isList = columns.some(({ name }) => /^(\d+|__proto__)$/.test(name));
  writer.write(isList ? "[" : "{").indent(() => {
    for (const { name, type, note } of columns) {
      const entry = isList
        ? `[${JSON.stringify(name)}, ${describeType(type)}]`
        : `${keyOf(name)}: ${describeType(type)}`;
      writer.writeLine(`${entry},${note ? ` // ${printable(note)}` : ""}`);
    }
  });
  writer.write(isList ? "]" : "}");
}
