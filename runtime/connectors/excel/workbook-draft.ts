import { posix } from "node:path";
import { RunError } from "../../../dsl/errors.js";
import { placementBelow, withRowsAdded } from "./appended-sheet.js";
import type { Archive } from "./archive.js";
import { escaped } from "./cell-text.js";
import type { CellConventions } from "./cell-xml.js";
import { rowsXml, sheetBytes, sheetXml, type WaitingSheet } from "./sheet-xml.js";
import { plainStyles, styleWithFormat } from "./style-sheet.js";
import { isSameName } from "./workbook.js";
import { damaged } from "./workbook-errors.js";
import {
  countsFrom1904,
  type Link,
  linksFrom,
  linksIn,
  linksPartOf,
  partOfKind,
  readWorkbookParts,
  tabsOf,
  type WorkbookParts,
} from "./workbook-parts.js";
import { addChild, below, element, readTree, XML_DECLARATION, type XmlElement, xmlOf } from "./xml-tree.js";

const TYPES_PART = "[Content_Types].xml";
const SCHEMAS = "http://schemas.openxmlformats.org";
const contentType = (kind: string) => `application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml`;

/** A part to write. `sheet` is set if it is made of rows. */
export interface DraftPart {
  readonly name: string;
  readonly sheet?: WaitingSheet;
  bytes(): AsyncIterable<Buffer> | Iterable<Buffer>;
}

/** A workbook that sheets are being put into. The parts that this does not touch are copied as they are. */
export class WorkbookDraft {
  readonly #old: Archive | undefined;
  readonly #parts: WorkbookParts;
  readonly #types: XmlElement;
  /** By name in lower case, in the order that they are written. */
  readonly #output = new Map<string, DraftPart>();

  private constructor(parts: WorkbookParts, types: XmlElement, old?: Archive) {
    this.#old = old;
    this.#parts = parts;
    this.#types = types;
    for (const name of old?.parts ?? []) this.#put({ name, bytes: () => old?.bytes(name) ?? [] });
    this.#putTree(TYPES_PART, types);
    this.#putTree(parts.main.part, parts.book);
    this.#putTree(linksPartOf(parts.main.part), parts.links);
  }

  static async from(archive: Archive): Promise<WorkbookDraft> {
    return new WorkbookDraft(await readWorkbookParts(archive), await readTree(archive, TYPES_PART), archive);
  }

  static blank(): WorkbookDraft {
    const newLinks = () => element("Relationships", { xmlns: `${SCHEMAS}/package/2006/relationships` });
    const [root, links, part] = [newLinks(), newLinks(), "xl/workbook.xml"];
    const Type = `${SCHEMAS}/officeDocument/2006/relationships/officeDocument`;
    addChild(root, "Relationship", { Id: "rId1", Type, Target: part });
    const types = element(
      "Types",
      { xmlns: `${SCHEMAS}/package/2006/content-types` },
      element("Default", {
        Extension: "rels",
        ContentType: "application/vnd.openxmlformats-package.relationships+xml",
      }),
      element("Default", { Extension: "xml", ContentType: "application/xml" }),
      element("Override", { PartName: `/${part}`, ContentType: contentType("sheet.main") }),
    );
    const book = element("workbook", { xmlns: `${SCHEMAS}/spreadsheetml/2006/main` }, element("sheets"));
    const draft = new WorkbookDraft({ main: linksIn(root, "")[0], book, links }, types);
    draft.#putTree(linksPartOf(""), root);
    return draft;
  }

  /** Adds the sheets, each in place of or below any that has its name, and gives all the parts. */
  async withSheets(sheets: readonly WaitingSheet[]): Promise<DraftPart[]> {
    const styles = await this.#styles();
    const book = { is1904: countsFrom1904(this.#parts), styleOf: (code: string) => styleWithFormat(styles, code) };
    for (const sheet of sheets) {
      const tab = tabsOf(this.#parts).find(({ name }) => isSameName(name, sheet.name));
      const name = tab === undefined ? this.#addTab(sheet.name) : await this.#partToChange(sheet, tab.link);
      const appended = tab && sheet.append ? await this.#appended(sheet, name, book) : undefined;
      if (tab && !appended) this.#output.delete(linksPartOf(name).toLowerCase());
      const xml = appended ?? sheetXml(sheet, this.#namespace, book);
      this.#put({ name, sheet, bytes: () => sheetBytes(sheet, xml) });
    }
    return [...this.#output.values()];
  }

  /** Undefined if the old sheet has no rows to keep. */
  async #appended(sheet: WaitingSheet, part: string, book: CellConventions) {
    const old = this.#old;
    const placement = old && (await placementBelow(old, sheet));
    return placement && withRowsAdded(old, part, sheet, placement, rowsXml(sheet, book, placement, this.#namespace));
  }

  /** A strict workbook has its own, and its own types of link. */
  get #namespace(): string {
    const { name, attributes } = this.#parts.book;
    return attributes[name.includes(":") ? `xmlns:${name.split(":")[0]}` : "xmlns"] ?? "";
  }

  get #linkTypes(): string {
    return posix.dirname(this.#parts.main.element.attributes.Type);
  }

  async #styles(): Promise<XmlElement> {
    const link = partOfKind(this.#parts, "styles");
    const styles = link && this.#old ? await readTree(this.#old, link.part) : plainStyles(this.#namespace);
    if (this.#old && below(styles, "cellXfs", "xf").length === 0) {
      throw damaged(this.#old.file, new Error("it has no cell styles"));
    }
    this.#putTree(
      (link ?? this.#addLink("styles", (suffix) => `styles${suffix === 1 ? "" : suffix}.xml`)).part,
      styles,
    );
    return styles;
  }

  #addTab(name: string): string {
    const { id, part } = this.#addLink("worksheet", (suffix) => `worksheets/sheet${suffix}.xml`);
    const [list] = below(this.#parts.book, "sheets");
    const last = below(list, "sheet").reduce((most, tab) => Math.max(most, Number(tab.attributes.sheetId) || 0), 0);
    addChild(list, "sheet", { "xmlns:r": this.#linkTypes, name: escaped(name), sheetId: `${last + 1}`, "r:id": id });
    return part;
  }

  /** Other sheets may refer to a table or a pivot table, so one cannot go with its sheet, or miss its new rows. */
  async #partToChange({ file, name, append }: WaitingSheet, link: Link | undefined): Promise<string> {
    const own = link && this.#old ? await linksFrom(this.#old, link.part) : [];
    if (link?.kind !== "worksheet" || own.some(({ kind }) => kind === "table" || kind === "pivotTable")) {
      const reason = `The sheet ${JSON.stringify(name)} is a chart, or has a table or a pivot table, and cannot be ${append ? "added to" : "replaced"}.`;
      const hint = "Write another sheet, or make the table a plain range in Excel.";
      throw new RunError({ code: "write_failed", reason, hint, file });
    }
    this.#askForCalculation();
    return link.part;
  }

  #addLink(kind: string, targetOf: (suffix: number) => string): { id: string; part: string } {
    const { main, links } = this.#parts;
    const taken = new Set(linksIn(links, main.part).map(({ id }) => id));
    const partOf = (suffix: number) => posix.join(posix.dirname(main.part), targetOf(suffix));
    const suffix = firstFree((suffix) => this.#output.has(partOf(suffix).toLowerCase()));
    const id = `rId${firstFree((number) => taken.has(`rId${number}`))}`;
    addChild(links, "Relationship", { Id: id, Type: `${this.#linkTypes}/${kind}`, Target: targetOf(suffix) });
    this.#removeType(partOf(suffix));
    addChild(this.#types, "Override", { PartName: `/${partOf(suffix)}`, ContentType: contentType(kind) });
    return { id, part: partOf(suffix) };
  }

  /** Formulas may read the new cells. And Excel calls a workbook damaged if its list of formulas names one that is gone. */
  #askForCalculation(): void {
    const { book, links } = this.#parts;
    const before = ["sheets", "functionGroups", "externalReferences", "definedNames"].flatMap((tag) =>
      below(book, tag),
    );
    const at = Math.max(...before.map((child) => book.children.indexOf(child))) + 1;
    (below(book, "calcPr")[0] ?? addChild(book, "calcPr", {}, at)).attributes.fullCalcOnLoad = "1";
    const chain = partOfKind(this.#parts, "calcChain");
    if (chain === undefined) return;
    links.children = links.children.filter((child) => child !== chain.element);
    this.#removeType(chain.part);
    this.#output.delete(chain.part.toLowerCase());
  }

  #removeType(part: string): void {
    this.#types.children = this.#types.children.filter(
      (child) => typeof child === "string" || !isSameName(child.attributes.PartName ?? "", `/${part}`),
    );
  }

  #put(part: DraftPart): void {
    this.#output.set(part.name.toLowerCase(), part);
  }

  /** It is written as it is by then. */
  #putTree(name: string, tree: XmlElement): void {
    this.#put({ name, bytes: () => [Buffer.from(XML_DECLARATION + xmlOf(tree))] });
  }
}

function firstFree(isTaken: (number: number) => boolean): number {
  let number = 1;
  while (isTaken(number)) number++;
  return number;
}
