// SSIS's string functions. Positions start at 1, and count UTF-16 units.

import type { Units } from "../../dsl/values/units.js";
import { isAscii } from "../values/ascii.js";
import { Problem, refuse } from "../values/problem.js";

/** No expression makes longer text, so that a mistake cannot use up all memory. */
export const LONGEST_RESULT = 2 ** 26;
const SPACE = 32;

function atLeast(least: number, given: Units, what: string): number {
  if (given >= least) return Number(given);
  return refuse("invalid_value", given, `is not a valid ${what}`, `It must be ${least} or more.`);
}

function checkLength(length: number): void {
  if (length > LONGEST_RESULT)
    throw new Problem("too_long", `The result would be longer than ${LONGEST_RESULT} characters.`);
}

export function concatenate(left: string, right: string): string {
  checkLength(left.length + right.length);
  return left + right;
}

export const left = (text: string, count: Units): string => text.slice(0, atLeast(0, count, "length for LEFT"));

export const right = (text: string, count: Units): string =>
  text.slice(Math.max(text.length - atLeast(0, count, "length for RIGHT"), 0));

export function substring(text: string, position: Units, length: Units): string {
  const start = atLeast(1, position, "position for SUBSTRING") - 1;
  return text.slice(start, start + atLeast(0, length, "length for SUBSTRING"));
}

export function findString(text: string, wanted: string, occurrence: Units): number {
  let found = -1;
  for (let left = atLeast(1, occurrence, "occurrence for FINDSTRING"); left > 0; left--) {
    found = wanted === "" ? -1 : text.indexOf(wanted, found + 1);
    if (found < 0) break;
  }
  return found + 1;
}

export function replace(text: string, wanted: string, replacement: string): string {
  const parts = wanted === "" ? [text] : text.split(wanted);
  checkLength(text.length + (parts.length - 1) * (replacement.length - wanted.length));
  return parts.join(replacement);
}

export function replicate(text: string, times: Units): string {
  const count = atLeast(0, times, "count for REPLICATE");
  checkLength(text.length * count);
  return text === "" ? "" : text.repeat(count);
}

export const reverse = (text: string): string => [...text].reverse().join("");

export function trimStart(text: string): string {
  let start = 0;
  while (start < text.length && text.charCodeAt(start) === SPACE) start++;
  return text.slice(start);
}

export function trimEnd(text: string): string {
  let end = text.length;
  while (end > 0 && text.charCodeAt(end - 1) === SPACE) end--;
  return text.slice(0, end);
}

export const trim = (text: string): string => trimEnd(trimStart(text));

/** Windows maps each character on its own, and to one character: ß stays ß, and a final Σ becomes σ. */
function mapEach(text: string, map: (text: string) => string): string {
  if (isAscii(text)) return map(text);
  return Array.from(text, (character) =>
    map(character).length === character.length ? map(character) : character,
  ).join("");
}

export const upper = (text: string): string => mapEach(text, (part) => part.toUpperCase());
export const lower = (text: string): string => mapEach(text, (part) => part.toLowerCase());

export const codePoint = (text: string): number | null => (text === "" ? null : text.charCodeAt(0));

/** The runs of text between any of the delimiter characters. Empty text is one empty token. */
function tokensOf(text: string, delimiters: string): string[] {
  if (delimiters === "") refuse("invalid_value", delimiters, "is not a set of delimiters", "Give at least one.");
  if (text === "") return [""];
  const tokens: string[] = [];
  let token = "";
  for (const character of text) {
    if (!delimiters.includes(character)) {
      token += character;
    } else if (token !== "") {
      tokens.push(token);
      token = "";
    }
  }
  return token === "" ? tokens : [...tokens, token];
}

export const token = (text: string, delimiters: string, occurrence: Units): string =>
  tokensOf(text, delimiters)[atLeast(1, occurrence, "occurrence for TOKEN") - 1] ?? "";

export const tokenCount = (text: string, delimiters: string): number => tokensOf(text, delimiters).length;

/** Orders text as an English dictionary does: a, A, b. Only equal text compares as equal. */
export function linguisticOrder(): (one: string, other: string) => number {
  const { compare } = new Intl.Collator("en-US");
  return (one, other) => compare(one, other) || (one < other ? -1 : Number(one > other));
}

export const sameBytes = (one: Uint8Array, other: Uint8Array): boolean => Buffer.compare(one, other) === 0;
