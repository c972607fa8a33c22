import { Problem } from "../../values/problem.js";
import { fileError } from "../read-errors.js";
import { Capture, type Cell, type Cursor } from "./capture.js";
import type { FieldNode } from "./field-tree.js";
import { MOST_NAMES } from "./likeness.js";
import { isAt, type Named, shortestName } from "./paths.js";
import { RecentText } from "./recent-text.js";
import { noteStrayNames, noteStrayText } from "./strays.js";
import { type Generated, type Level, TableMatch, type TablePlan } from "./table-match.js";
import { isSchema, type Tag, type XmlHandler, XmlParser } from "./xml-parser.js";
import type { Piece } from "./xml-text.js";

/** How many characters a row waits for the end of an ancestor whose children it reads. */
const LONGEST_WAIT = 4 * 2 ** 20;
const MOST_WAITING = 50_000;

export interface FinderSettings {
  readonly tables: readonly TablePlan[];
  readonly maxFieldSize: number;
  readonly allowEmpty: boolean;
}

interface FoundRow {
  readonly table: number;
  readonly cells: readonly Cell[];
  readonly line: number;
  /** The element as it is written, perhaps after one other character. */
  readonly source: string;
}

interface PendingRow extends Generated {
  readonly table: number;
  readonly captures: readonly (Capture | undefined)[];
  readonly line: number;
  readonly start: number;
  end: number;
  source: string;
}

/** An open element. */
interface Frame extends Named {
  readonly cursors: Cursor[];
  /** What is collected from here, and for which level. */
  readonly captures: [Level, Capture][];
  readonly rows: PendingRow[];
  /** Its own, or else that of the nearest element around it that has one. */
  id: number | undefined;
  /** The cursors on it if it is a row, or else those on the nearest row around it. */
  rowCursors: readonly Cursor[];
}

/** Finds every table's rows in one pass over a document. They come in the order in which their elements end. */
export class RowFinder implements XmlHandler {
  readonly #file: string | undefined;
  readonly #settings: FinderSettings;
  readonly #ids: { last: number };
  readonly #parser: XmlParser;
  readonly #tables: readonly TableMatch[];
  readonly #rowNames: ReadonlySet<string>;
  /** Where the paths start that stay inside a row. */
  readonly #rowRoots: ReadonlySet<FieldNode>;
  readonly #recent = new RecentText();
  readonly #open: Frame[] = [];
  readonly #tags: Tag[] = [];
  /** The open elements whose descendants' text is wanted. */
  readonly #gathering: Cursor[] = [];
  /** The elements that nothing read, by name, each with its path. */
  readonly #unread = new Map<string, string>();
  /** The names that are known not to be a row's, spelled another way. */
  readonly #harmless = new Set<string>();
  #waiting: PendingRow[] = [];
  #released = 0;
  #found: FoundRow[] = [];
  #depthInSchema = 0;
  #hasContent = false;
  #root: Named | undefined;
  #rootHasText = false;

  /** @param ids Shared by a source's files, so that no id is given twice. */
  constructor(file: string | undefined, settings: FinderSettings, ids = { last: 0 }) {
    this.#file = file;
    this.#settings = settings;
    this.#ids = ids;
    this.#parser = new XmlParser(file, settings.maxFieldSize, this);
    this.#tables = settings.tables.map((plan) => new TableMatch(plan));
    this.#rowRoots = new Set(this.#tables.flatMap(({ levels }) => levels.find(({ up }) => up === 0)?.root ?? []));
    this.#rowNames = new Set(settings.tables.flatMap(({ row }) => row.steps.map(({ local }) => local)));
  }

  /** The rows before a fault in the document come first, as one of them may fail sooner. */
  async *read(pieces: AsyncIterable<Piece> | Iterable<Piece>): AsyncGenerator<{ rows: FoundRow[]; bytes: number }> {
    for await (const { text, bytes } of pieces) {
      try {
        this.#recent.add(text);
        this.#parser.write(text);
      } finally {
        yield { rows: this.#found, bytes };
        this.#found = [];
      }
    }
    this.#parser.end();
    this.#refuseSlips();
  }

  open(tag: Tag): void {
    const open = this.#open;
    const parent: Frame | undefined = open[open.length - 1];
    if (this.#depthInSchema > 0 || (parent !== undefined && isSchema(tag))) return void this.#depthInSchema++;
    const frame: Frame = {
      uri: tag.uri,
      local: tag.local,
      cursors: [],
      captures: [],
      rows: [],
      id: parent?.id,
      rowCursors: parent?.rowCursors ?? [],
    };
    open.push(frame);
    this.#tags.push(tag);
    if (parent === undefined) this.#root = frame;
    else this.#descend(parent, frame, tag);
    const isValue = frame.cursors.length > 0;
    for (let index = 0; index < this.#tables.length; index++) this.#match(index, frame, tag, parent?.id);
    if (frame.rows.length === 0) for (const row of frame.rowCursors) noteStrayNames(row, this.#tags, frame.cursors);
    else frame.rowCursors = frame.cursors.filter(({ node }) => this.#rowRoots.has(node));
    if (!isValue && frame.rows.length === 0 && parent !== undefined) this.#noteUnread(tag);
    for (const cursor of frame.cursors) {
      if (cursor.node.slots.some(({ takes }) => takes === "all text")) this.#gathering.push(cursor);
    }
  }

  text(text: string): void {
    if (this.#depthInSchema > 0 || this.#open.length === 0) return;
    if (!this.#hasContent && text.trim() !== "") this.#rootHasText = true;
    const { maxFieldSize } = this.#settings;
    const { cursors, rows, rowCursors } = this.#open[this.#open.length - 1];
    if (rows.length > 0) for (const row of rowCursors) noteStrayText(row, text);
    for (const cursor of cursors) {
      if (cursor.node.slots.length > 0 && cursor.ownText.length <= maxFieldSize) cursor.ownText += text;
    }
    for (const cursor of this.#gathering) if (cursor.allText.length <= maxFieldSize) cursor.allText += text;
  }

  close(): void {
    if (this.#depthInSchema > 0) return void this.#depthInSchema--;
    const { cursors, captures, rows } = this.#open.pop() as Frame;
    this.#tags.pop();
    for (const cursor of cursors) cursor.capture.leave(cursor, this.#settings.maxFieldSize);
    while (this.#gathering.length > 0 && cursors.includes(this.#gathering.at(-1) as Cursor)) this.#gathering.pop();
    for (const [, capture] of captures) capture.state = "closed";
    for (const row of rows) {
      row.end = this.#parser.position;
      row.source = this.#recent.slice(row.start, row.end) ?? `${row.source}...`;
      this.#waiting.push(row);
    }
    if (this.#waiting.length > 0) this.#release();
  }

  #descend(parent: Frame, frame: Frame, tag: Tag): void {
    this.#hasContent = true;
    for (const cursor of parent.cursors) {
      const { capture, node } = cursor;
      cursor.hasChildren = true;
      if (node.next.length === 0) continue;
      for (const next of capture.follow(node, "element", tag, parent.uri, this.#rowNames.has(tag.local))) {
        frame.cursors.push(capture.enter(next, tag));
      }
    }
  }

  /** Starts collecting if the element is one of a table's rows, or may turn out to be an ancestor of some. */
  #match(index: number, frame: Frame, tag: Tag, parentId: number | undefined): void {
    const open = this.#open;
    const table = this.#tables[index];
    const isRow = table.isRow(open);
    if (isRow instanceof Problem) this.#refuse(isRow, this.#parser.line);
    for (const level of table.levels) {
      if (level.up === 0 ? !isRow : !isAt(table.row, open, level.up)) continue;
      const capture = new Capture(this.#parser);
      frame.captures.push([level, capture]);
      frame.cursors.push(capture.enter(level.root, tag));
    }
    if (!isRow) return;
    if (table.hasId && frame.id === parentId) frame.id = ++this.#ids.last;
    const { line, tagStart: start, position } = this.#parser;
    const captures = table.levels.map(
      (level) => open[open.length - 1 - level.up]?.captures.find(([own]) => own === level)?.[1],
    );
    const source = this.#recent.slice(start, position) ?? `<${tag.name}`;
    frame.rows.push({ table: index, captures, id: frame.id, parentId, file: this.#file, line, start, end: 0, source });
  }

  #noteUnread({ local }: Tag): void {
    if (this.#harmless.has(local)) return;
    // The element around some rows often has a name like theirs.
    const isWrapper = this.#rowNames.has(local) && this.#tables.every(({ name }) => name.local !== local);
    if (!isWrapper && this.#unread.size < MOST_NAMES && !this.#unread.has(local)) {
      const names = this.#open.map(shortestName);
      this.#unread.set(local, `/${names.join("/")}`);
    }
    const alike = this.#tables.filter((table) => table.isRespelledBy(local));
    if (alike.length === 0 && this.#harmless.size < MOST_NAMES) this.#harmless.add(local);
    for (const table of alike) this.#refuse(table.respelledRow(this.#open), this.#parser.line);
  }

  /** Passes on, in order, the rows whose ancestors have nothing more to say. */
  #release(): void {
    for (; this.#released < this.#waiting.length; this.#released++) {
      const row = this.#waiting[this.#released];
      if (!this.#settle(row)) break;
      const { table, captures, line, source } = row;
      this.#found.push({ table, cells: this.#tables[table].cellsOf(captures, row), line, source });
    }
    if (this.#released * 2 < this.#waiting.length) return;
    this.#waiting = this.#waiting.slice(this.#released);
    this.#released = 0;
  }

  /** Returns false if the row must go on waiting. */
  #settle({ table, captures, end }: PendingRow): boolean {
    for (let level = 0; level < captures.length; level++) {
      const capture = captures[level];
      if (capture?.state !== "open" || !this.#tables[table].levels[level].needsContent) continue;
      const hasRoom = this.#waiting.length - this.#released <= MOST_WAITING;
      if (hasRoom && this.#parser.position - end <= LONGEST_WAIT) return false;
      capture.state = "settled";
    }
    return true;
  }

  #refuseSlips(): void {
    const isSuspect = this.#tables.every(({ first }) => first === undefined);
    for (const table of this.#tables) {
      if (!this.#settings.allowEmpty) {
        if (this.#hasContent) this.#refuse(table.missingRows(this.#unread, isSuspect));
        else if (isSuspect) this.#refuse(table.wrongRoot(this.#root as Named, this.#rootHasText));
      }
      this.#refuse(table.misspelledColumn());
    }
  }

  #refuse(problem: Problem | undefined, line?: number): void {
    if (problem !== undefined) throw fileError(problem, this.#file, line);
  }
}
