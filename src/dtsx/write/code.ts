// All generated TypeScript is made here. Whatever is not already Code is written as data, so a package cannot inject any.
import { masked } from "../values/secrets.js";

/** Lines are broken before they are indented, so this leaves room for that. */
const WIDTH = 108;
const IDENTIFIER = /^[\p{ID_Start}_][\p{ID_Continue}]*$/u;
const INTEGER_LIKE = /^(0|[1-9]\d*)$/;
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

export class Code {
  readonly text: string;
  /** The same with a line for each item, if it is a list or an object. */
  readonly broken: string | undefined;

  constructor(text: string, broken?: string) {
    this.text = text;
    this.broken = broken;
  }
}

/** An object's undefined members are left out. A Map is an object whose order matters. */
export type Value = Code | string | number | bigint | boolean | null | undefined | readonly Value[] | Members;
type Members = { readonly [name: string]: Value } | ReadonlyMap<string, Value>;

export function codeOf(value: Value): Code {
  if (value instanceof Code) return value;
  if (typeof value === "string") return new Code(quoted(value));
  if (typeof value === "bigint") return new Code(`${value}n`);
  if (typeof value !== "object" || value === null) return new Code(String(value));
  if (Array.isArray(value))
    return listed(
      "[",
      value.map((item) => codeOf(item).text),
      "]",
    );
  const entries = entriesOf(value as Members);
  // JavaScript would move such keys to the front, so rowfuse takes pairs in their place.
  if (value instanceof Map && entries.length > 1 && entries.some(([key]) => INTEGER_LIKE.test(key)))
    return codeOf(entries);
  return listed("{ ", entries.map(memberOf), " }");
}

const entriesOf = (members: Members): [string, Value][] =>
  (members instanceof Map ? [...members] : Object.entries(members)).filter(([, value]) => value !== undefined);

function memberOf([key, value]: [string, Value]): string {
  const { text, broken = text } = codeOf(value);
  if (key === "__proto__") return `[${quoted(key)}]: ${text}`;
  if (key === text && value instanceof Code && IDENTIFIER.test(key)) return key;
  return `${IDENTIFIER.test(key) ? key : quoted(key)}: ${key.length + text.length > WIDTH ? broken : text}`;
}

function listed(open: string, items: readonly string[], close: string): Code {
  if (items.length === 0) return new Code(open.trim() + close.trim());
  const [line, broken] = [open + items.join(", ") + close, `${open.trim()}\n${items.join(",\n")},\n${close.trim()}`];
  return new Code(line.length > WIDTH || line.includes("\n") ? broken : line, broken);
}

const escaped = (character: string) =>
  ({ "\n": "\\n", "\r": "\\r", "\t": "\\t" })[character] ?? `\\u{${character.codePointAt(0)?.toString(16)}}`;

function quoted(text: string): string {
  const quote = text.includes('"') && !text.includes("'") ? "'" : '"';
  return quote + text.replaceAll("\\", "\\\\").replaceAll(quote, `\\${quote}`).replace(UNPRINTABLE, escaped) + quote;
}

export function js(text: TemplateStringsArray, ...values: readonly Value[]): Code {
  return new Code(text.reduce((sofar, part, index) => sofar + codeOf(values[index - 1]).text + part));
}

/** A tagged template. Strings are its text. */
export function template(tag: "sql" | "text" | "path", parts: readonly (string | Code)[]): Code {
  const literal = (text: string) =>
    (tag === "sql" ? text.replaceAll("\r\n", "\n") : text)
      .replace(/[\\`]|\$(?=\{|$)/g, "\\$&")
      .replace(UNPRINTABLE, (character) => ("\n\t".includes(character) ? character : escaped(character)));
  return new Code(
    `${tag}\`${parts.map((part) => (part instanceof Code ? `\${${part.text}}` : literal(part))).join("")}\``,
  );
}

export const member = (owner: Code, name: string): Code =>
  new Code(IDENTIFIER.test(name) ? `${owner.text}.${name}` : `${owner.text}[${quoted(name)}]`);

const isOmitted = (value: Value) =>
  value === undefined || (value?.constructor === Object && entriesOf(value as Members).length === 0);

/** Arguments at the end are left out if they say nothing. @param callee Never a package's text. */
export function call(callee: string | Code, ...given: readonly Value[]): Code {
  const name = typeof callee === "string" ? callee : callee.text;
  const args = given.slice(0, given.findLastIndex((value) => !isOmitted(value)) + 1).map(codeOf);
  const joined = (texts: readonly string[]) => `${name}(${texts.join(", ")})`;
  const lastBroken = args.map(({ text, broken }, place) => (place === args.length - 1 && broken) || text);
  // Only the last argument can open on the first line and close on the last.
  const fits = (texts: readonly string[]) =>
    texts.every(
      (text, place) =>
        !text.includes("\n") || (place === texts.length - 1 && /[[{(`]$|^sql`/.test(text.split("\n")[0])),
    ) && joined(texts).split("\n")[0].length <= WIDTH;
  const texts = args.map(({ text }) => text);
  const layout = [texts, lastBroken].find(fits) ?? (args.length === 1 && !texts[0].includes("\n") ? texts : undefined);
  return new Code(layout ? joined(layout) : `${name}(\n${texts.join(",\n")},\n)`);
}

/** Calls of methods, one after another. Each is made with `call(".name")`, or is a comment. */
export function chain(head: Code, links: readonly Code[]): Code {
  const line = head.text + links.map(({ text }) => text).join("");
  const isShort = links.length <= 2 && line.length <= WIDTH - 16 && !line.includes("\n");
  const hangsOn = links.length === 1 && (IDENTIFIER.test(head.text) || /\n\S{1,3}$/.test(head.text));
  if (!links.some(({ text }) => text.startsWith("//")) && (isShort || hangsOn)) return new Code(line);
  return new Code([head, ...links].map(({ text }) => text).join("\n"));
}

export function comment(text: string): Code {
  const words = new RegExp(`\\S.{0,${WIDTH}}(?=\\s|$)|\\S+`, "g");
  const lines = masked(text, ["sql", "setting", "prose"])
    .split(/[\r\n\u2028\u2029]+/)
    // A comment that starts with @ could be taken for a directive.
    .flatMap((line) => line.replace(UNPRINTABLE, " ").match(words) ?? []);
  return new Code(
    (lines.length > 0 ? lines : [""]).map((line) => `// ${line.replace(/^[@/#]/, "· $&")}`.trimEnd()).join("\n"),
  );
}
