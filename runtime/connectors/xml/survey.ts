import type { InputFile } from "../input-files.js";
import { fullName, type Named } from "./paths.js";
import { MOST_SHAPES, newShape, type Shape } from "./shape.js";
import { isSchema, MAX_FIELD_SIZE, type Tag, XMLNS, XmlParser, XSI } from "./xml-parser.js";
import { piecesOfFile } from "./xml-text.js";

const WITH_OFFSET = /^\s*\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)\s*$/;

/** An element of a schema. */
export interface SchemaNode extends Named {
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly prefixes: Readonly<Record<string, string>>;
  readonly children: SchemaNode[];
  readonly parent: SchemaNode | undefined;
}

interface Survey {
  /** Undefined if the file is only a schema. */
  readonly root: Shape | undefined;
  readonly schemas: readonly SchemaNode[];
  /** The names under which the data has a time with an offset, which a schema cannot foretell. */
  readonly zoned: ReadonlySet<string>;
}

/** Reads a whole file for the shape of its data, and for any schemas in it. */
export async function survey(file: InputFile, signal: AbortSignal, encoding?: string): Promise<Survey> {
  const top = newShape({ uri: "", local: "" });
  const open = [{ shape: top, seen: new Set<Shape>(), prefixes: {} }];
  const schemas: SchemaNode[] = [];
  const zoned = new Set<string>();
  let node: SchemaNode | undefined;
  let count = 0;

  function added<Item>(known: Map<string, Item>, name: Named, make: () => Item): Item {
    const key = fullName(name);
    if (!known.has(key) && ++count > MOST_SHAPES)
      throw parser.error("too_many_columns", `There are more than ${MOST_SHAPES} kinds of element and attribute.`);
    return known.get(key) ?? (known.set(key, make()).get(key) as Item);
  }

  function openInSchema({ uri, local, ns, attributes }: Tag): void {
    const values = Object.fromEntries(Object.values(attributes).map(({ name, value }) => [name, value.trim()]));
    const prefixes = node ? { ...node.prefixes, ...ns } : Object.assign({}, ...open.map((one) => one.prefixes), ns);
    node = { uri, local, attributes: values, prefixes, children: [], parent: node };
    (node.parent?.children ?? schemas).push(node);
  }

  const parser: XmlParser = new XmlParser(file.name, MAX_FIELD_SIZE, {
    open(tag) {
      if (node !== undefined || isSchema(tag)) return openInSchema(tag);
      const { shape: parent, seen } = open[open.length - 1];
      const shape = added(parent.children, tag, () => newShape(tag));
      shape.repeats ||= seen.has(shape);
      seen.add(shape);
      open.push({ shape, seen: new Set(), prefixes: tag.ns });
      for (const { uri, local, value } of Object.values(tag.attributes)) {
        if (uri === XMLNS || uri === XSI) continue;
        added(shape.attributes, { uri, local }, () => ({ uri, local, isOptional: false }));
        if (WITH_OFFSET.test(value)) zoned.add(local);
      }
    },
    text(text) {
      if (node !== undefined || !/\S/.test(text)) return;
      const { shape } = open[open.length - 1];
      shape.hasText = true;
      if (WITH_OFFSET.test(text)) zoned.add(shape.local);
    },
    close() {
      if (node === undefined) open.pop();
      else node = node.parent;
    },
  });
  for await (const { text } of piecesOfFile(file, signal, encoding)) parser.write(text);
  parser.end();
  return { root: [...top.children.values()][0], schemas, zoned };
}
