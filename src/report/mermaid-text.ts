import { labelOf } from "./labels.js";

const LABEL_EMS = 40;

/**
 * All but letters, digits and what is harmless where it stands: a space, and `_ . / -` or a comma inside a word.
 * Mermaid finds "direction TB" even between quotes, and Markdown makes a link of "www.".
 */
const MEANINGFUL =
  /(?<=direction) |(?<=www)\.|^ | $|(?<![\p{L}\p{N}])[_.-]|[_.-](?![\p{L}\p{N}])|[^\p{L}\p{N}\p{M} _.,/·…-]/giu;

/** A quoted label of one or more lines, in which nothing can be Mermaid syntax, HTML or Markdown. */
export function quoted(...lines: readonly (string | undefined)[]): string {
  const escaped = lines.flatMap((line) =>
    line ? labelOf(line, LABEL_EMS).replace(MEANINGFUL, (character) => `#${character.codePointAt(0)};`) : [],
  );
  return `"${escaped.join("<br>") || "#32;"}"`;
}
