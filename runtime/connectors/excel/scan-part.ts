import { SaxesParser } from "saxes";
import { RunError } from "../../../dsl/errors.js";
import type { Archive } from "./archive.js";
import { MOST_DEPTH, MOST_ITEM_CHARACTERS } from "./limits.js";
import { damaged, megabytes, tooLarge } from "./workbook-errors.js";

/** Takes an XML part's events. Names come with their prefixes. */
export interface PartReader {
  open(name: string, attributes: Record<string, string>): void;
  text(text: string): void;
  close(name: string): void;
  /** For a part that is mostly a long list of one element. */
  readonly items?: {
    readonly name: string;
    /** Takes the item at `at` and gives its end, if it is whole and plainly written. If not, it does nothing. */
    readPlain(text: string, at: number): number | undefined;
  };
}

export const localName = (name: string): string => name.slice(name.indexOf(":") + 1);

/** For a `readPlain`: text that XML leaves as it is, captured. */
export const PLAIN_TEXT = String.raw`([^<>&\x00-\x08\x0B-\x1F\uFFFE\uFFFF]*)`;

/**
 * Feeds a part to a reader, and yields after each piece. The XML parser defines what a part means. Only where it has
 * just ended an item may the reader take the following ones itself, which is several times as fast.
 */
export async function* scanPart(archive: Archive, part: string, most: number, reader: PartReader) {
  const { items } = reader;
  const endTag = `</${items?.name}>`;
  const parser = new SaxesParser();
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let depth = 0;
  let itemDepth: number | undefined;
  // Positions in what the parser was given.
  let [written, itemEnd, heldFrom] = [0, -1, 0];

  parser.on("doctype", () => parser.fail("a workbook cannot have a DOCTYPE."));
  parser.on("text", (text) => reader.text(text));
  parser.on("cdata", (text) => reader.text(text));
  parser.on("opentag", ({ name, attributes }) => {
    if (++depth > MOST_DEPTH) throw tooLarge(archive.file, `The nesting of ${part}`, `${MOST_DEPTH} levels`);
    if (itemDepth !== undefined) return reader.open(name, attributes);
    heldFrom = parser.position;
    if (localName(name) === items?.name) itemDepth = depth;
    reader.open(name, attributes);
  });
  parser.on("closetag", ({ name }) => {
    reader.close(name);
    if (depth-- === itemDepth) [itemDepth, itemEnd] = [undefined, parser.position];
    if (itemDepth === undefined) heldFrom = parser.position;
  });

  function scan(text: string): void {
    for (let at = 0, end: number | undefined; at < text.length; at = end) {
      end = itemEnd === written ? items?.readPlain(text, at) : undefined;
      if (end !== undefined) continue;
      const found = items === undefined ? -1 : text.indexOf(endTag, at);
      end = found < 0 ? text.length : found + endTag.length;
      parser.write(text.slice(at, end));
      written += end - at;
      if (written - heldFrom > MOST_ITEM_CHARACTERS) {
        throw tooLarge(archive.file, `A row or a text in ${part}`, megabytes(MOST_ITEM_CHARACTERS));
      }
    }
  }

  try {
    for await (const piece of archive.bytes(part, most)) {
      scan(decoder.decode(piece, { stream: true }));
      yield;
    }
    scan(decoder.decode());
    parser.close();
  } catch (error) {
    if (error instanceof RunError) throw error;
    // The parser's line and column are wrong, as it has not seen the plain items.
    throw damaged(archive.file, new Error(`in ${part}, ${(error as Error).message.replace(/^\d+:\d+: /, "")}`));
  }
}

export async function readPart(archive: Archive, part: string, most: number, reader: PartReader): Promise<void> {
  for await (const _ of scanPart(archive, part, most, reader));
}
