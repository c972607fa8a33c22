// Finds passwords and keys in a package's text, so that they can become parameters.
import type { Xml } from "../read/xml.js";

const WORD =
  "(?:pass(?:word|wd|phrase)|pwd|secret|(?:account|access|api|private)[ _-]?key|(?:access|auth|sas)[ _-]?token)";

export const SECRET_NAME = new RegExp(
  String.raw`^(?!.*(?:path|file|folder|name|column|table|length)$).*(?:${WORD}|token$|credential|(?:^|[\W_])pass$)`,
  "is",
);

/** A flag or a delimiter, as in `IsSecret = 'Y'`. */
export const isTrivial = (value: string): boolean => /^(.|true|false|yes|no|null)$/is.test(value);

/** In each, the secret is the last group. */
const PATTERNS = {
  setting: [
    new RegExp(
      String.raw`${WORD}[ \t]*=[ \t]*("(?:[^"]|"")+"|'(?:[^']|'')+'|\{(?:[^}]|\}\})+\}|[^;\s"'][^;\r\n]*(?=;)|[^;\s"']+)`,
      "dgi",
    ),
    /:\/\/[^\s/:@]*:([^\s/]+)@/dg,
    /[?&](?:sig|token|key)=([^\s&"']+)/dgi,
    /(?:^|\s)(?:-P|-pw|--?[Pp]ass(?:word)?|\/(?:[Pp]w?|[Pp]ass(?:word)?|[Dd]e(?:crypt)?|DE(?:CRYPT)?))[ :]+("[^"]+"|[^\s"/-][^\s"]*)/dg,
    // bcp and sqlcmd take it with no space too, and 7-Zip only so.
    /\s-U ?\S+\s(?:.{0,200}\s)?-P("[^"]+"|[^\s"]+)/dg,
    /(?:^|\s)[aex] (?:.{0,200} )?-p("[^"]+"|[^\s"]+)/dg,
    /(?:^|\s)(?:-u|--user) +"?[^\s:"]+:([^\s"]+)/dg,
    /(?:^|\s)use +(?:\S:? +)?(?:"\\\\[^"]+"|\\\\\S+) +(?:\/\S+ +){0,4}("[^"]+"|[^\s"/*][^\s"]*)/dgi,
    /\b(?:Bearer|Basic) ([\w+/=.~-]{12,})/dg,
  ],
  sql: [
    new RegExp(String.raw`${WORD}\s*=\s*N?'((?:[^']|'')+)'`, "dgi"),
    new RegExp(String.raw`[;']${WORD}=([^;'\s][^;'\r\n]*)`, "dgi"),
    /\bidentified\s+by\s+["']?([^\s;"']+)/dgi,
    /crypt\w*passphrase\s*\(\s*N?'((?:[^']|'')+)'/dgi,
  ],
  script: [
    new RegExp(String.raw`${WORD}\w*(?: As String)?\s*=\s*@?"([^"\r\n]+)"`, "dgi"),
    new RegExp(String.raw`[;"] ?${WORD}=([^;"\s][^;"\r\n]*)`, "dgi"),
    /NetworkCredential\([^,()]*,\s*@?"([^"\r\n]+)"/dg,
    /:\/\/[^\s/:@"]*:([^\s/"]+)@/dg,
  ],
  prose: [new RegExp(String.raw`${WORD}[ \t]*:[ \t]*(\S+)`, "dgi")],
};

type TextKind = keyof typeof PATTERNS;

/** The text in pieces, of which every second is a secret. */
export function splitAtSecrets(text: string, kind: TextKind = "setting"): string[] {
  const spans = PATTERNS[kind]
    .flatMap((pattern) => Array.from(text.matchAll(pattern), ({ indices }) => indices?.at(-1) as [number, number]))
    .sort(([one], [other]) => one - other);
  const pieces: string[] = [];
  let done = 0;
  for (const [start, end] of spans) {
    if (start < done || isTrivial(text.slice(start, end))) continue;
    pieces.push(text.slice(done, start), text.slice(start, end));
    done = end;
  }
  return [...pieces, text.slice(done)];
}

export const hasSecret = (text: string): boolean => splitAtSecrets(text).length > 1;

/** Whether what is added to the text is a password. */
export const leadsToSecret = (text: string): boolean =>
  splitAtSecrets(`${text.replace(/N?["']$/, "")}\0\0`).at(-2) === "\0\0";

/** The variables that a property's expression uses as passwords. */
export function passwordsIn({ name, text }: Xml): string[] {
  const references = [
    ...text.matchAll(/(?:"((?:[^"\\]|\\.)*)"\s*\+[\s(]*)?@(?:\[([^\]]*)\]|(\w+))|"(?:[^"\\]|\\.)*"/gs),
  ];
  return references.flatMap(([, before = "", bracketed, bare]) =>
    /password/i.test(name) || leadsToSecret(before) ? (bracketed ?? bare ?? []) : [],
  );
}

export function masked(text: string, kinds: readonly TextKind[] = ["sql", "setting"]): string {
  const mask = (piece: string, place: number) => (place % 2 === 0 ? piece : "***");
  return kinds.reduce((sofar, kind) => splitAtSecrets(sofar, kind).map(mask).join(""), text);
}

/** How Windows starts all that it encrypts with a user's key. */
const USER_KEY_MARK = "AQAAANCMnd8";

export const isEncrypted = (saved: Xml): boolean =>
  saved.flag("Encrypted") ||
  saved.attributes.has("Salt") ||
  saved.children.length > 0 ||
  saved.text.trim().startsWith(USER_KEY_MARK);

const SETTING = /([^=;]+)=\s*("(?:[^"]|"")*"|'(?:[^']|'')*'|\{(?:[^}]|\}\})*\}|[^;]*)/g;

/** A connection string's settings, as they are written and as they are meant. */
export function settingsOf(connection: string): { key: string; value: string; text: string }[] {
  return Array.from(connection.matchAll(SETTING), ([text, key, written]) => {
    const [quote] = /^(["']).*\1$|^\{.*\}$/s.test(written) ? written.slice(-1) : "";
    const value = quote ? written.slice(1, -1).replaceAll(quote + quote, quote) : written.trim();
    return { key: key.trim().toLowerCase(), value, text: text.trim() };
  });
}
