// Cuts a document's shape into tables: one for each element that repeats, with all that occurs once within it.

import type { ColumnType } from "../../../dsl/columns/column-type.js";
import { fullName, isAt, isAtHome, type Named, type RowPath } from "./paths.js";
import type { Leaf, Shape } from "./shape.js";

interface ColumnOutline {
  readonly name: string;
  /** Undefined where the name is enough. */
  readonly path: string | undefined;
  /** Only a schema gives one. */
  readonly type: ColumnType | undefined;
}

export interface TableOutline {
  readonly name: string;
  readonly row: string;
  readonly id?: string;
  readonly parentId?: string;
  readonly columns: readonly ColumnOutline[];
}

type Found = { readonly words: readonly string[]; readonly path: string; readonly type: ColumnType | undefined };

export function outlineTables(root: Shape): TableOutline[] {
  const tableNames = new Set(["errors"]);
  /** The tables at or below a shape. */
  function visit(shape: Shape, row: string, parent: string | undefined): TableOutline[] {
    const found = shape === root || shape.repeats ? valuesIn(shape) : [];
    const below = (key: string | undefined) =>
      [...shape.children.values()].flatMap((child) =>
        visit(child, `${row}/${stepTo(child, shape, shape.children)}`, key),
      );
    if (!shape.repeats && found.length === 0) return below(parent);
    const name = unused(shape.local, tableNames);
    const children = below(`${name}_id`);
    const columns = named(found);
    const taken = new Set(columns.map((column) => column.name));
    const id = children.length > 0 ? unused(`${name}_id`, taken) : undefined;
    return [{ name, row, id, parentId: parent && unused(parent, taken), columns }, ...children];
  }
  return visit(root, `/${root.local}`, undefined);
}

/** The one table of the elements that a row path fits, if it fits any. */
export function outlineRows(root: Shape, row: RowPath): TableOutline | undefined {
  const visit = (open: Shape[]): Shape[] => [
    ...(isAt(row, open) ? open.slice(-1) : []),
    ...[...open[open.length - 1].children.values()].flatMap((child) => visit([...open, child])),
  ];
  const shapes = visit([root]);
  if (shapes.length === 0) return undefined;
  const found = new Map<string, Found>();
  for (const value of shapes.flatMap((shape) => valuesIn(shape, [], [], shapes.length > 1))) {
    const { type } = found.get(value.path) ?? value;
    // A schema may give one name other types in other places.
    const agrees = JSON.stringify(type) === JSON.stringify(value.type);
    found.set(value.path, agrees ? value : { ...value, type: { kind: "string", nullable: true } });
  }
  return { name: shapes[0].local, row: row.text, columns: named([...found.values()]) };
}

function valuesIn(
  shape: Shape,
  steps: readonly string[] = [],
  words: readonly string[] = [],
  mayLack = false,
): Found[] {
  const typeOf = ({ type }: Leaf, nullable: boolean) => type && { ...type, nullable };
  const found: Found[] = [...shape.attributes.values()].map((leaf) => ({
    words: [...words, leaf.local],
    path: [...steps, `@${stepTo(leaf, shape, shape.attributes)}`].join("/"),
    type: typeOf(leaf, mayLack || leaf.isOptional),
  }));
  if (shape.hasText || (shape.children.size + shape.attributes.size === 0 && (steps.length > 0 || shape.repeats))) {
    found.push({
      words: words.length > 0 ? words : [shape.local],
      path: (steps.join("/") || ".") + (shape.children.size > 0 ? "//text()" : ""),
      type: typeOf(shape, mayLack || shape.isNillable),
    });
  }
  for (const child of shape.children.values()) {
    if (child.repeats) continue;
    const path = [...steps, stepTo(child, shape, shape.children)];
    found.push(...valuesIn(child, path, [...words, child.local], mayLack || shape.isNillable || child.isOptional));
  }
  return found;
}

/** A name as a path must give it. */
function stepTo(name: Named, parent: Named, siblings: ReadonlyMap<string, Named>): string {
  const hasTwin = [...siblings.values()].some(({ uri, local }) => local === name.local && uri !== name.uri);
  return isAtHome(name, parent.uri) && !hasTwin ? name.local : fullName(name);
}

function named(found: readonly Found[]): ColumnOutline[] {
  const taken = new Set<string>();
  const paths = new Set(found.map(({ path }) => path));
  return found.map(({ words, path, type }) => {
    const name = unused(words.join("_"), taken);
    const isEnough = path === name ? !paths.has(`@${name}`) : path === `@${name}` && !paths.has(name);
    return { name, path: isEnough ? undefined : path, type };
  });
}

function unused(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}_${number}`;
  taken.add(name);
  return name;
}
