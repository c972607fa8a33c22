import { Problem } from "../../values/problem.js";
import type { FieldNode, Slot } from "./field-tree.js";
import { fullName, isAtHome, type Named } from "./paths.js";
import { type Tag, XMLNS, type XmlParser, XSI } from "./xml-parser.js";

/** What stood where a column's element or attribute did not, under a name like its own. */
export class Lookalike {
  readonly node: FieldNode;
  readonly name: string;
  /** If not, it counts only when the whole document lacks the right name. */
  readonly isCertain: boolean;

  constructor(node: FieldNode, name: string, isCertain: boolean) {
    this.node = node;
    this.name = name;
    this.isCertain = isCertain;
  }

  problem({ column, path }: Slot): Problem {
    const reason = `There is no ${JSON.stringify(path)}, but there is ${JSON.stringify(this.name)}.`;
    const hint = "Give the column that name, or put it in the column's path. If they are two things, declare both.";
    return new Problem("missing_column", reason, { column, hint });
  }
}

/** A value that no column reads, elsewhere in a row that lacks the column of its name. Its `name` is its path. */
export class Stray extends Lookalike {
  constructor(node: FieldNode, path: string) {
    super(node, path, false);
  }

  override problem({ column, path }: Slot): Problem {
    const [wanted, found] = [path, this.name].map((text) => JSON.stringify(text));
    const hint = `Set paths: { ${wanted}: ${found} }. If that is another thing, give the column the path ${wanted}.`;
    return new Problem("missing_column", `No row has ${wanted}, but there is a value at ${found}.`, { column, hint });
  }
}

/** Undefined if nothing was found, and null for `xsi:nil`. */
export type Cell = string | null | undefined | Problem | Lookalike;

/** An open element that is on the path of some columns. */
export interface Cursor {
  readonly capture: Capture;
  readonly node: FieldNode;
  readonly tag: Tag;
  ownText: string;
  allText: string;
  hasChildren: boolean;
}

/** Collects the values that start at one element: a row, or an ancestor of rows. */
export class Capture {
  readonly cells: Cell[] = [];
  /** Settled means that rows have gone on without waiting for its end. */
  state: "open" | "settled" | "closed" = "open";
  readonly #parser: XmlParser;

  constructor(parser: XmlParser) {
    this.#parser = parser;
  }

  /** Starts on an element that a node stands for, and takes its attributes. */
  enter(node: FieldNode, tag: Tag): Cursor {
    if (node.next.length > 0) {
      for (const name in tag.attributes) {
        const attribute = tag.attributes[name];
        if (attribute.uri === XMLNS) continue;
        for (const { slots } of this.follow(node, "attribute", attribute, tag.uri, attribute.uri === XSI)) {
          for (const slot of slots) this.#set(slot, attribute.value);
        }
      }
    }
    return { capture: this, node, tag, ownText: "", allText: "", hasChildren: false };
  }

  /**
   * The nodes that a child or an attribute stands for.
   * @param isExpected It has some other use, so it is no sign of a misspelling.
   */
  follow(
    from: FieldNode,
    kind: "element" | "attribute",
    found: Named,
    parentUri: string,
    isExpected: boolean,
  ): readonly FieldNode[] {
    const { same, respelled, near } = from.candidates(kind, found.local);
    const isLocal = isAtHome(found, parentUri);
    const fits = ({ step }: FieldNode) => (step?.uri === undefined ? isLocal : step.uri === found.uri);
    const matches = same.every(fits) ? same : same.filter(fits);
    for (const node of matches) node.wasSeen = true;
    if (matches.length > 0 || isExpected) return matches;
    for (const node of near.length + respelled.length === 0 ? near : new Set([...respelled, ...near])) {
      const isCertain = same.includes(node) ? node.step?.uri === undefined : respelled.includes(node) && fits(node);
      const name =
        (kind === "attribute" ? "@" : "") + (isLocal && !same.includes(node) ? found.local : fullName(found));
      for (const slot of node.below) {
        const cell = this.cells[slot.index];
        if (cell !== undefined && !(cell instanceof Lookalike && !cell.isCertain)) continue;
        const lookalike = new Lookalike(node, name, isCertain);
        if (isCertain) this.#set(slot, lookalike);
        else this.cells[slot.index] = lookalike;
      }
    }
    return matches;
  }

  noteStray(node: FieldNode, path: string): void {
    for (const { index } of node.slots) this.cells[index] ??= new Stray(node, path);
  }

  /** Takes the text of an element that has ended. */
  leave(cursor: Cursor, maxFieldSize: number): void {
    for (const slot of cursor.node.slots) this.#set(slot, cellOf(cursor, slot, maxFieldSize));
  }

  #set({ index, column, path }: Slot, cell: Cell): void {
    if (this.state === "settled") {
      const reason = `${JSON.stringify(path)} comes too long after the rows that read it.`;
      const hint = "Read that ancestor as a table of its own with xmlTables(), and link the rows to it.";
      throw this.#parser.error("late_field", reason, hint, column);
    }
    const before = this.cells[index];
    if (before === undefined || before instanceof Lookalike) {
      this.cells[index] = cell;
    } else {
      const hint =
        'Read an element that repeats as rows of its own. If one is an attribute, give a path such as "@id".';
      this.cells[index] = new Problem("repeated_element", `There is more than one ${JSON.stringify(path)}.`, { hint });
    }
  }
}

function cellOf({ tag, ownText, allText, hasChildren }: Cursor, { path, takes }: Slot, maxFieldSize: number): Cell {
  const text = takes === "all text" ? allText : ownText;
  if (hasChildren && takes === "value") {
    const hint = `Give the path of one of them; or "${path}/text()" for its own text, or "${path}//text()" for all.`;
    return new Problem("wrong_type", `${JSON.stringify(path)} has elements in it, not a single value.`, { hint });
  }
  if (text.length > maxFieldSize) {
    const hint = "Raise maxFieldSize.";
    return new Problem("field_too_large", `The value is longer than ${maxFieldSize} characters.`, { hint });
  }
  if (!isNil(tag)) return text;
  return text.trim() === "" ? null : new Problem("invalid_value", `${JSON.stringify(path)} is nil, yet it has text.`);
}

function isNil({ attributes }: Tag): boolean {
  for (const name in attributes) {
    const { uri, local, value } = attributes[name];
    if (local === "nil" && uri === XSI) return ["true", "1"].includes(value.trim());
  }
  return false;
}
