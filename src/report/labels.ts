import { printable } from "../../dsl/wording.js";

const NARROW = /[ iljtfrI.,:;'!|/()[\]·-]/;
const BROAD = /[mwMW@%#&=+<>~^]/;
const MOST_CHARACTERS_SHOWN = 160;

/** Spells out what cannot be seen, and the marks that would reorder the text around a name. */
export const visible = (text: string): string =>
  printable(text.toWellFormed()).replace(
    /[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** In ems. The reader's font is not known, so this errs on the wide side. */
export const widthOf = (text: string): number => [...text].reduce((sum, character) => sum + emsOf(character), 0);

/** A name as one line of at most this many ems. The middle goes, since paths and numbered names differ at the end. */
export function labelOf(text: string, ems: number): string {
  const whole = visible(text);
  if (whole.length <= MOST_CHARACTERS_SHOWN && widthOf(whole) <= ems) return whole;
  const letters = Array.from(new Intl.Segmenter("en").segment(whole), ({ segment }) => segment);
  const start = fitting(letters, (ems - 1) * 0.6);
  const end = fitting(letters.slice(start.length).reverse(), (ems - 1) * 0.4).reverse();
  return `${start.join("").trimEnd()}…${end.join("").trimStart()}`;
}

/** A name for a tooltip or a title, where there is more room. */
export const briefly = (text: string): string => labelOf(text, 80);

function fitting(letters: readonly string[], ems: number): string[] {
  let left = ems;
  const count = letters.findIndex((letter) => {
    left -= Math.max(widthOf(letter), letter.length / 10);
    return left < 0;
  });
  return letters.slice(0, count < 0 ? undefined : count);
}

function emsOf(character: string): number {
  if (NARROW.test(character)) return 0.38;
  if (BROAD.test(character)) return 0.98;
  if (character <= "~") return /[A-Z]/.test(character) ? 0.74 : 0.63;
  if (/[\p{M}\p{Cf}]/u.test(character)) return 0;
  if (/\p{Extended_Pictographic}/u.test(character)) return 1.3;
  return character < "\u0900" ? 0.72 : 1.05;
}
