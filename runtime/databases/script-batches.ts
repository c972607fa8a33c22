// Cuts a script at its lines of GO and, for a database that takes one statement at a time, at its semicolons.

import { Sql, type SqlPart } from "../../dsl/endpoints/sql.js";
import { endOfComment } from "./comments.js";
import type { Dialect } from "./dialect.js";

export interface Batch {
  readonly statement: Sql;
  /** Its words outside strings, quoted names and comments, in lower case. */
  readonly words: string;
  /** The number after its GO. */
  readonly times: number;
}

const GO = String.raw`^[ \t]*go(?:[ \t]+(?<times>\d+))?[ \t]*;?[ \t]*(?:--.*)?$`;
const QUOTED = String.raw`\be'(?:[^'\\]|\\[\s\S]|'')*'|'[^']*'|"[^"]*"|\x60[^\x60]*\x60|\$(?<tag>[a-z_]\w*|)\$[\s\S]*?\$\k<tag>\$`;
const BRACKETED = String.raw`\[(?:[^\]]|\]\])*\]`;
/** Only in these does a block of statements have no quotes around it. */
const HAS_BODY = /^create (temp\w* )?trigger |begin atomic/;

export function batchesOf(
  { parts }: Sql,
  { name, takesOneStatement }: Pick<Dialect, "name" | "takesOneStatement">,
): Batch[] {
  // Each value or name takes up one character.
  const text = parts.map((part) => (typeof part === "string" ? part : "?")).join("");
  const quoted = name === "PostgreSQL" ? QUOTED : `${QUOTED}|${BRACKETED}`;
  const tokens = new RegExp(String.raw`(?<go>${GO})|(?<comment>--.*|/\*)|${quoted}|(?<word>[\w$]+)|\S`, "gim");
  const batches: Batch[] = [];
  let [start, words, depth, isEmpty] = [0, "", 0, true];
  function cut(end: number, times = 1): void {
    if (!isEmpty) batches.push({ statement: sliceOf(parts, start, end), words: words.trim(), times });
    else if (times !== 1 && batches.length > 0) batches.push({ ...(batches.pop() as Batch), times });
    [start, words, depth, isEmpty] = [tokens.lastIndex, "", 0, true];
  }
  for (let token = tokens.exec(text); token !== null; token = tokens.exec(text)) {
    const { go, times = 1, comment, word: given } = token.groups as Record<string, string | undefined>;
    // After a point it is a name, even if it is spelled as a keyword.
    const word = text[token.index - 1] === "." ? undefined : given?.toLowerCase();
    if (comment === "/*") tokens.lastIndex = endOfComment(text, tokens.lastIndex, name !== "SQLite");
    else if (go !== undefined) cut(token.index, Number(times));
    else if (token[0] === ";" && takesOneStatement && depth <= 0) cut(token.index);
    else if (comment === undefined) {
      isEmpty = false;
      if (word !== undefined) words += `${word} `;
      const opens = word === "case" || ((word === "begin" || word === "atomic") && HAS_BODY.test(words));
      depth += token[0] === "(" || opens ? 1 : token[0] === ")" || word === "end" ? -1 : 0;
    }
  }
  cut(text.length);
  return batches;
}

function sliceOf(parts: readonly SqlPart[], start: number, end: number): Sql {
  let at = 0;
  return new Sql(
    parts.flatMap((part): SqlPart[] => {
      const from = at;
      at += typeof part === "string" ? part.length : 1;
      if (at <= start || from >= end) return [];
      return [typeof part === "string" ? part.slice(Math.max(0, start - from), end - from) : part];
    }),
  );
}
