// Cuts T-SQL into tokens, so that nothing within a string, a quoted name or a comment is taken for SQL.

import type { SqlPart } from "../../../dsl/endpoints/sql.js";
import { endOfComment } from "../comments.js";

export interface Token {
  readonly kind: "space" | "string" | "quoted" | "number" | "variable" | "word" | "symbol" | "bound";
  /** As it was written. Only a bound one is not text. */
  readonly part: SqlPart;
  /** A word, a variable or a symbol in lower case. Otherwise empty. */
  readonly key: string;
}

const PATTERNS = {
  space: String.raw`\s+|--[^\r\n]*|/\*`,
  string: "n?'[^']*(?:''[^']*)*'",
  quoted: String.raw`\[[^\]]*(?:\]\][^\]]*)*\]|"[^"]*(?:""[^"]*)*"`,
  number: String.raw`0x[\da-f]*|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?`,
  variable: String.raw`@[\p{L}\p{N}_@#$]*`,
  word: String.raw`[\p{L}_#][\p{L}\p{M}\p{N}_@#$]*`,
  symbol: "[^]",
};
const KINDS = Object.keys(PATTERNS) as (keyof typeof PATTERNS)[];
const TOKEN = Object.values(PATTERNS)
  .map((pattern) => `(${pattern})`)
  .join("|");

/** Comments count as space. */
export function tokensOf(parts: readonly SqlPart[]): Token[] {
  return mergedText(parts).flatMap((part) =>
    typeof part === "string" ? tokensOfText(part) : { kind: "bound", part, key: "" },
  );
}

/** The same parts, with each run of text as one. */
export function mergedText(parts: readonly SqlPart[]): SqlPart[] {
  const merged: SqlPart[] = [];
  for (const part of parts) {
    if (typeof part === "string" && typeof merged.at(-1) === "string") merged.push(merged.pop() + part);
    else merged.push(part);
  }
  return merged;
}

function tokensOfText(text: string): Token[] {
  const tokens: Token[] = [];
  const pattern = new RegExp(TOKEN, "giu");
  for (let match = pattern.exec(text); match !== null; match = pattern.exec(text)) {
    if (match[0] === "/*") pattern.lastIndex = endOfComment(text, pattern.lastIndex, true);
    const kind = KINDS[match.slice(1).findIndex((group) => group !== undefined)];
    const part = text.slice(match.index, pattern.lastIndex);
    tokens.push({ kind, part, key: ["word", "variable", "symbol"].includes(kind) ? part.toLowerCase() : "" });
  }
  return tokens;
}
