// How much of a fixed-width field some text takes.
import type { FixedDialect } from "../../plan/flat-file.js";
import type { Encoder } from "./encoder.js";

type Measure = (text: string) => number;

export function measureOf({ unit }: FixedDialect, { encode }: Encoder): Measure {
  return unit === "bytes" ? (text) => encode(text).length : characterCount;
}

function characterCount(text: string): number {
  return /[\uD800-\uDBFF]/.test(text) ? [...text].length : text.length;
}

/** As many whole characters from the start as fit. A field with no width takes them all. */
export function cutToWidth(text: string, width: number | undefined, widthOf: Measure): string {
  if (width === undefined || widthOf(text) <= width) return text;
  const characters = [...text].slice(0, width);
  while (widthOf(characters.join("")) > width) characters.pop();
  return characters.join("");
}
