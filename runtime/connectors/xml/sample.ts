import type { Schema } from "../../../dsl/columns/column-type.js";
import { RunError } from "../../../dsl/errors.js";
import type { ReadContext } from "../../plan/connectors.js";
import { Problem } from "../../values/problem.js";
import type { InputFile } from "../input-files.js";
import { fileError } from "../read-errors.js";
import type { Sample } from "../sample.js";
import { fullName, parseField, parseRowPath } from "./paths.js";
import { RowFinder } from "./row-finder.js";
import type { Shape } from "./shape.js";
import { survey } from "./survey.js";
import { outlineRows, outlineTables, type TableOutline } from "./table-outlines.js";
import { MAX_FIELD_SIZE } from "./xml-parser.js";
import { piecesOfFile } from "./xml-text.js";
import { Schemas } from "./xsd.js";

interface XmlSampleOptions {
  /** Gives just the table of these elements. */
  readonly row?: string;
  /** A schema for the file, or `false` to ignore one that is in it. */
  readonly xsd?: InputFile | false;
  readonly encoding?: string;
}

/** One table, with the options that `xml` or `xmlTables` needs to read it. */
interface XmlTableSample {
  readonly name: string;
  readonly options: {
    readonly row: string;
    readonly paths?: Readonly<Record<string, string>>;
    readonly id?: string;
    readonly parentId?: string;
  };
  /** The columns for `id` and `parentId`, which the samples leave out. */
  readonly generated: Schema;
  samples(): AsyncGenerator<Sample>;
}

/** The tables of a document or of an XSD file, parents first. Their types are the schema's, if there is one. */
export async function tablesOf(
  file: InputFile,
  options: XmlSampleOptions,
  { signal }: Pick<ReadContext, "signal">,
): Promise<XmlTableSample[]> {
  const root = await shapeOf(file, options, signal);
  const { row } = options;
  const outlines = row === undefined ? outlineTables(root) : [outlineRows(root, parseRowPath(row, {})) ?? []].flat();
  if (outlines.length === 0) {
    const reason =
      row === undefined ? "The document has no values." : `No element fits the row ${JSON.stringify(row)}.`;
    throw new RunError({ code: "missing_element", reason, file: file.name });
  }
  return outlines.map((outline) => {
    const { name, row, id, parentId, columns } = outline;
    const paths = columns.flatMap(({ name, path }) => (path === undefined ? [] : [[name, path]]));
    const given = Object.entries({ paths: paths.length > 0 && Object.fromEntries(paths), id, parentId });
    return {
      name,
      options: { row, ...Object.fromEntries(given.filter(([, value]) => value)) },
      generated: [id, parentId].flatMap((name) => (name ? { name, type: { kind: "int", nullable: false } } : [])),
      samples: () => samplesOf(outline, file, options.encoding, signal),
    };
  });
}

async function shapeOf(file: InputFile, { xsd, encoding }: XmlSampleOptions, signal: AbortSignal): Promise<Shape> {
  const { root, schemas: inline, zoned } = await survey(file, signal, encoding);
  if (xsd === false && root !== undefined) return root;
  const from = xsd || file;
  const schemas = new Schemas(from.name, zoned);
  for (const schema of xsd ? (await survey(xsd, signal)).schemas : inline) {
    // A document may not make rowfuse open other files.
    await schemas.add(schema, xsd || root === undefined ? from : undefined, signal);
  }
  if (root === undefined) return schemas.root();
  let isUsed = false;
  /** A schema may describe only what is inside an envelope. */
  function declared(shape: Shape, parent?: Shape): Shape {
    const own = schemas.shapeOf(shape);
    isUsed ||= own !== undefined;
    if (own !== undefined) return { ...own, repeats: shape.repeats || parent !== undefined };
    for (const [name, child] of shape.children) shape.children.set(name, declared(child, shape));
    return shape;
  }
  const shape = declared(root);
  if (isUsed || !xsd) return shape;
  const reason = `The schema declares neither ${fullName(root)} nor any element in it.`;
  throw new RunError({ code: "unusable_schema", reason, file: xsd.name, hint: "Check that it is this file's schema." });
}

async function* samplesOf(
  { row, columns }: TableOutline,
  file: InputFile,
  encoding: string | undefined,
  signal: AbortSignal,
): AsyncGenerator<Sample> {
  const declared = columns.flatMap(({ name, type }) => (type ? { name, type } : []));
  if (declared.length === columns.length) return yield { declared };
  if (file.size === undefined) {
    const reason = "Inferring columns from XML data takes more than one pass.";
    throw new RunError({ code: "read_failed", reason, file: file.name, hint: "Save it as a file first." });
  }
  const names = columns.map(({ name }) => name);
  const table = { row: parseRowPath(row, {}), fields: columns.map(({ name, path }) => parseField(name, path, {})) };
  const finder = new RowFinder(file.name, { tables: [table], maxFieldSize: MAX_FIELD_SIZE, allowEmpty: true });
  for await (const found of finder.read(piecesOfFile(file, signal, encoding))) {
    const rows = found.rows.map(({ cells, line }) =>
      cells.map((cell) => {
        if (cell instanceof Problem) throw fileError(cell, file.name, line);
        return typeof cell === "string" ? cell : null;
      }),
    );
    yield { names, rows };
  }
}
