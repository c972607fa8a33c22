const LONGEST = 48;

/** Hands out names that differ from each other, in any letter case. */
export class Names {
  readonly #taken: Set<string>;
  readonly #separator: string;
  readonly #lastNumbers = new Map<string, number>();

  constructor(separator: string, taken: Iterable<string> = []) {
    this.#separator = separator;
    this.#taken = new Set(Array.from(taken, (name) => name.toLowerCase()));
  }

  has(name: string): boolean {
    return this.#taken.has(name.toLowerCase());
  }

  fresh(wanted: string): string {
    let name = wanted;
    for (let number = this.#lastNumbers.get(wanted) ?? 2; this.has(name); this.#lastNumbers.set(wanted, ++number))
      name = `${wanted}${/\d$/.test(wanted) ? this.#separator || "_" : this.#separator}${number}`;
    this.#taken.add(name.toLowerCase());
    return name;
  }
}

function wordsOf(text: string): string[] {
  const spaced = text.normalize("NFKC").replace(/(\p{Ll})(\p{Lu})|(\p{Lu})(\p{Lu}\p{Ll})/gu, "$1$3 $2$4");
  const words = spaced.toLowerCase().match(/(?:(?=\p{ID_Continue})(?![\u{10000}-\u{10ffff}])[\p{L}\p{Nd}])+/gu) ?? [];
  let length = 0;
  return words
    .map((word) => word.slice(0, LONGEST))
    .filter((word, place) => {
      length += word.length;
      return place === 0 || length <= LONGEST;
    });
}

/** @param noun What it is, for text that makes no name by itself. */
export function camelCase(text: string, noun: string): string {
  const words = wordsOf(text);
  if (!/^\p{L}/u.test(words[0] ?? "")) words.unshift(noun);
  return words
    .map((word, place) => (place === 0 ? word : word.replace(/^[a-z]/, (letter) => letter.toUpperCase())))
    .join("");
}

/** It has no dot or slash, so it cannot lead out of its folder, and is no device's name on Windows. */
export function fileName(text: string, noun: string): string {
  const name = wordsOf(text).join("-") || noun;
  return /^(con|prn|aux|nul|com\d|lpt\d)$/.test(name) ? `${name}-${noun}` : name;
}

/** A parameter's name has none, as `--param NAME=VALUE` would end it there. */
export const withoutEquals = (name: string): string => name.replaceAll("=", "_");
