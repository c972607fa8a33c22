// How a value becomes the words that are compared. A saved index holds these, so a change here changes its format.

import { foldOf } from "../values/collation.js";
import { hashOfText } from "./hash.js";

export interface Wording {
  /** None if the value is null or blank. */
  readonly words: readonly string[];
  /** A bit for each of the first words, set if it is in brackets. */
  readonly asides: number;
  /** Equal for values that differ only in case, accents or spacing. */
  readonly spelling: number;
}

export const MOST_ASIDES = 32;
/** Comparing two words costs the square of their length, so a longer one is taken in pieces. */
const LONGEST_WORD = 64;
/** Chinese has no spaces, and each character means something. */
const WORD = new RegExp(`\\p{sc=Han}|[[\\p{L}\\p{N}\\p{M}]--\\p{sc=Han}]{1,${LONGEST_WORD}}`, "gv");
const LONE_LETTER = /^\p{Ll}$/u;
const LIGATURES: Readonly<Record<string, string>> = { æ: "ae", œ: "oe", þ: "th", ð: "d", ı: "i" };
/** Invisible characters, and the vowel points that Hebrew and Arabic may leave out. */
const OPTIONAL = /\p{Cf}|[\u05b0-\u05bd]|[\u05c1\u05c2]|[\u064b-\u0652]|\u0640/gu;

const foldLetters = foldOf({ ignoreCase: true, ignoreAccents: true, ignoreKanaType: true });

/** Values that fold to one text have a similarity of 1. */
export function fold(value: string): string {
  const letters = /[^ -~]/.test(value)
    ? foldLetters(value.normalize("NFKC"))
        .replace(OPTIONAL, "")
        .replace(/[æœþðı]/g, (letter) => LIGATURES[letter])
        // A Korean syllable becomes its letters, so that one wrong letter is a small mistake.
        .normalize("NFD")
    : value.toLowerCase();
  return letters.replace(/\s+/g, " ").trim();
}

/** @param delimiters What parts words. By default, all but letters, digits and apostrophes. */
export function wordingReader(delimiters: string | undefined): (value: string | null) => Wording {
  const hasAsides = delimiters === undefined || (delimiters.includes("(") && delimiters.includes(")"));
  const wordsIn = delimiters === undefined ? plainWordsIn : wordsBetween(delimiters);
  return (value) => {
    const text = fold(value ?? "");
    const words: string[] = [];
    let asides = 0;
    for (const [index, part] of (hasAsides && text.includes("(") ? text.split(/\(([^()]*)\)/) : [text]).entries()) {
      for (const word of withInitialsJoined(wordsIn(part))) {
        if (index % 2 === 1 && words.length < MOST_ASIDES) asides |= 1 << words.length;
        words.push(word);
      }
    }
    // A value of symbols alone can still match itself.
    if (words.length === 0 && text !== "") words.push(Array.from(text).slice(0, LONGEST_WORD).join(""));
    return { words, asides, spelling: hashOfText(0, text) };
  };
}

const plainWordsIn = (text: string): string[] => text.replace(/['’ʼ]/g, "").match(WORD) ?? [];

function wordsBetween(delimiters: string): (text: string) => string[] {
  const characters = Array.from(delimiters.normalize("NFKC").toLowerCase().replace(/\s/g, " "));
  const escaped = characters.map((character) => `\\u{${character.codePointAt(0)?.toString(16)}}`).join("");
  const word = new RegExp(`[^${escaped}]{1,${LONGEST_WORD}}`, "gu");
  return (text) => (text.match(word) ?? []).flatMap((found) => found.trim() || []);
}

/** G.T. is GT. */
function withInitialsJoined(words: readonly string[]): string[] {
  const joined: string[] = [];
  let isInRun = false;
  for (const word of words) {
    const isLone = word.length === 1 && LONE_LETTER.test(word);
    if (isLone && isInRun && joined[joined.length - 1].length < LONGEST_WORD) joined[joined.length - 1] += word;
    else joined.push(word);
    isInRun = isLone;
  }
  return joined;
}
