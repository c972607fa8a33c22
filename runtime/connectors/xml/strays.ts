// Finds where in a row the value is of a column that has no path, and has not been met under its name.

import type { Cursor } from "./capture.js";
import type { FieldNode } from "./field-tree.js";
import { fullName, isAtHome, type Named } from "./paths.js";
import { type Tag, XMLNS, XSI } from "./xml-parser.js";

const isAwaited = ({ step, wasSeen }: FieldNode) => !wasSeen && step?.kind === "either";

const stepTo = (name: Named, parent: Named) => (isAtHome(name, parent.uri) ? name.local : fullName(name));

/**
 * Looks at an element inside a row, and at its attributes.
 * @param open The open elements, which end with this one.
 * @param readers The columns' cursors on it.
 */
export function noteStrayNames(row: Cursor, open: readonly Tag[], readers: readonly Cursor[]): void {
  const tag = open[open.length - 1];
  for (const node of row.node.next) {
    if (!isAwaited(node)) continue;
    const wanted = node.step?.local as string;
    if (tag.local === wanted && readers.length === 0) row.capture.noteStray(node, pathFrom(row, open));
    for (const name in tag.attributes) {
      const attribute = tag.attributes[name];
      if (attribute.local !== wanted || attribute.uri === XMLNS || attribute.uri === XSI) continue;
      if (readers.some((reader) => reader.node.candidates("attribute", wanted).same.length > 0)) continue;
      row.capture.noteStray(node, `${pathFrom(row, open)}/@${stepTo(attribute, tag)}`);
    }
  }
}

/** A row's own text may be meant by the column that has the row's name, or by the only column. */
export function noteStrayText({ capture, node: root, tag }: Cursor, text: string): void {
  if (root.slots.length > 0) return;
  for (const node of root.next) {
    const isMeant = isAwaited(node) && (root.below.length === 1 || node.step?.local === tag.local);
    if (isMeant && /\S/.test(text)) capture.noteStray(node, ".");
  }
}

function pathFrom(row: Cursor, open: readonly Tag[]): string {
  const inside = open.slice(open.indexOf(row.tag));
  return inside
    .slice(1)
    .map((element, index) => stepTo(element, inside[index]))
    .join("/");
}
