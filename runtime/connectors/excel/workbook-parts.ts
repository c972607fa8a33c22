// How the parts of an .xlsx lead to each other.
import { posix } from "node:path";
import type { Archive } from "./archive.js";
import { unescaped } from "./cell-text.js";
import { localName } from "./scan-part.js";
import { invalidWorkbook } from "./workbook-errors.js";
import { below, readTree, type XmlElement } from "./xml-tree.js";

export interface Link {
  readonly id: string;
  /** The last word of its type, such as `worksheet`. */
  readonly kind: string;
  readonly part: string;
  readonly element: XmlElement;
}

export interface WorkbookParts {
  /** The link to the main part. */
  readonly main: Link;
  readonly book: XmlElement;
  /** The list of the main part's links. */
  readonly links: XmlElement;
}

export const linksPartOf = (part: string): string =>
  posix.join(posix.dirname(part), "_rels", `${posix.basename(part)}.rels`);

export function linksIn(links: XmlElement, from: string): Link[] {
  return below(links, "Relationship").map((element) => {
    const { Id: id, Type = "", Target = "" } = element.attributes;
    const part = posix.resolve("/", posix.dirname(from), Target.replaceAll("\\", "/")).slice(1);
    return { id, kind: posix.basename(Type), part, element };
  });
}

export async function linksFrom(archive: Archive, part: string): Promise<Link[]> {
  return archive.has(linksPartOf(part)) ? linksIn(await readTree(archive, linksPartOf(part)), part) : [];
}

export async function readWorkbookParts(archive: Archive): Promise<WorkbookParts> {
  const main = (await linksFrom(archive, "")).find(({ kind }) => kind === "officeDocument");
  const book = main === undefined || main.part.endsWith(".bin") ? undefined : await readTree(archive, main.part);
  if (main === undefined || book === undefined || below(book, "sheets").length === 0) {
    throw invalidWorkbook(
      archive.file,
      "The file is a zip archive, but not an .xlsx workbook. It may be .xlsb or .ods.",
    );
  }
  return { main, book, links: await readTree(archive, linksPartOf(main.part)) };
}

export function tabsOf({ main, book, links }: WorkbookParts): { name: string; isVisible: boolean; link?: Link }[] {
  const byId = new Map(linksIn(links, main.part).map((link) => [link.id, link]));
  return below(book, "sheets", "sheet").map(({ attributes }) => ({
    name: unescaped(attributes.name ?? ""),
    isVisible: (attributes.state ?? "visible") === "visible",
    link: byId.get(Object.entries(attributes).find(([name]) => localName(name) === "id")?.[1] ?? ""),
  }));
}

export function partOfKind({ main, links }: WorkbookParts, wanted: string): Link | undefined {
  return linksIn(links, main.part).find(({ kind }) => kind === wanted);
}

export function hasFlag({ book }: WorkbookParts, group: string, flag: string): boolean {
  return below(book, group).some(({ attributes }) => ["1", "true"].includes(attributes[flag]));
}

export const countsFrom1904 = (parts: WorkbookParts): boolean => hasFlag(parts, "workbookPr", "date1904");
