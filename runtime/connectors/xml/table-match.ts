import { didYouMean } from "../../../dsl/did-you-mean.js";
import { Problem } from "../../values/problem.js";
import { type Capture, type Cell, Lookalike } from "./capture.js";
import { FieldNode, type Slot } from "./field-tree.js";
import { isNear, isRespelling } from "./likeness.js";
import { type Field, fullName, isAt, type Named, type NameTest, type RowPath, shortestName } from "./paths.js";

export interface TablePlan {
  readonly row: RowPath;
  /** For each column. */
  readonly fields: readonly (Field | "id" | "parentId" | "file")[];
}

/** The columns that start at a row, or at the ancestor that is `up` elements above it. */
export interface Level {
  readonly up: number;
  readonly root: FieldNode;
  /** Whether its start tag is not enough. */
  readonly needsContent: boolean;
}

export interface Generated {
  readonly id: number | undefined;
  readonly parentId: number | undefined;
  readonly file: string | undefined;
}

/** One table's search through one document. It keeps what is needed to tell a slip from something that is absent. */
export class TableMatch {
  readonly row: RowPath;
  readonly name: NameTest;
  readonly levels: readonly Level[];
  readonly hasId: boolean;
  /** The first row element. */
  first: Named | undefined;
  readonly #fields: TablePlan["fields"];
  readonly #suspects = new Map<Slot, Lookalike>();

  constructor({ row, fields }: TablePlan) {
    this.row = row;
    this.name = row.steps[row.steps.length - 1];
    this.hasId = fields.includes("id");
    this.#fields = fields;
    const slots = fields.flatMap((field, index) => (typeof field === "string" ? [] : { ...field, index }));
    this.levels = [...new Set(slots.map(({ up }) => up))].map((up) => {
      const own = slots.filter((slot) => slot.up === up);
      return { up, root: new FieldNode(own), needsContent: own.some(({ steps }) => steps[0]?.kind !== "attribute") };
    });
  }

  /** Whether the innermost open element is a row. */
  isRow(open: readonly Named[]): boolean | Problem {
    if (!isAt(this.row, open)) return false;
    const element = open[open.length - 1];
    this.first ??= { uri: element.uri, local: element.local };
    if (this.first.uri === element.uri) return true;
    const reason = `Both ${fullName(this.first)} and ${fullName(element)} fit the row ${JSON.stringify(this.row.text)}.`;
    return new Problem("ambiguous_element", reason, {
      hint: "Give the name with its namespace, as it is written here.",
    });
  }

  isRespelledBy(local: string): boolean {
    return local !== this.name.local && isRespelling(local, this.name.local);
  }

  /** For an element with such a name: the problem if nothing else keeps it from being a row. */
  respelledRow(open: readonly Named[]): Problem | undefined {
    const { uri, local } = open[open.length - 1];
    if (!isAt(this.row, [...open.slice(0, -1), { uri, local: this.name.local }])) return undefined;
    const reason = `The element ${JSON.stringify(local)} is not spelled like the row ${JSON.stringify(this.row.text)}.`;
    return new Problem("missing_element", reason, { hint: "Use one spelling for both. Letter case counts in XML." });
  }

  /** @param captures For each level. */
  cellsOf(captures: readonly (Capture | undefined)[], generated: Generated): Cell[] {
    const cells = this.#fields.map<Cell>((field) =>
      typeof field === "string" ? generated[field]?.toString() : undefined,
    );
    for (let level = 0; level < captures.length; level++) {
      const found = captures[level]?.cells;
      for (const slot of this.levels[level].root.below) {
        const cell = found
          ? found[slot.index]
          : new Problem("missing_column", `"${slot.path}" is above the root element.`);
        if (cell instanceof Lookalike) this.#suspects.set(slot, cell);
        cells[slot.index] = cell instanceof Lookalike && cell.isCertain ? cell.problem(slot) : cell;
      }
    }
    return cells;
  }

  /** At the document's end: a column that was never there, while something like it was. */
  misspelledColumn(): Problem | undefined {
    for (const [slot, lookalike] of this.#suspects) {
      if (!lookalike.node.wasSeen && !lookalike.isCertain) return lookalike.problem(slot);
    }
    return undefined;
  }

  /**
   * At the document's end: the problem with having found no rows, unless they are simply absent.
   * @param unread The elements that nothing read, by name, each with its whole path.
   */
  missingRows(unread: ReadonlyMap<string, string>, isSuspect: boolean): Problem | undefined {
    if (this.first !== undefined) return undefined;
    const near = unread.get(this.name.local) ?? [...unread].find(([name]) => this.#isSlipFor(name))?.[1];
    if (near === undefined && !isSuspect) return undefined;
    const choices = near === undefined ? didYouMean(this.name.local, [...unread.keys()]) : `Did you mean "${near}"?`;
    return this.#noRows(choices);
  }

  /** For a root that is no row and has no elements in it: the problem if it cannot be this table with no rows. */
  wrongRoot(root: Named, hasText: boolean): Problem | undefined {
    const { isAbsolute, steps } = this.row;
    const isElsewhere = isAbsolute && !isAt(this.row, [root], steps.length - 1);
    if (!hasText && !isElsewhere && !this.isRespelledBy(root.local)) return undefined;
    const name = JSON.stringify(shortestName(root));
    return this.#noRows(`The only element is ${name}${hasText ? ", with text in it" : ""}.`);
  }

  #noRows(found: string): Problem {
    const hint = `${found} If there may be no rows, set allowEmpty.`;
    return new Problem("missing_element", `No element fits the row ${JSON.stringify(this.row.text)}.`, { hint });
  }

  /** An empty `lines` is where `line` rows would have been. */
  #isSlipFor(name: string): boolean {
    return isNear(this.name.local, name) && name !== `${this.name.local}s`;
  }
}
