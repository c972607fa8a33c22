import { isAscii } from "../values/ascii.js";
import { refuse } from "../values/problem.js";

const UTF_8 = 65001;
const ASCII = 20127;
const LATIN_1 = 28591;
const DOUBLE_BYTE = { 932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5" };
const numbered = (numbers: number[], base: number, prefix: string) => numbers.map((n) => [base + n, prefix + n]);

/** The label that TextDecoder knows each code page by. */
const LABELS: Readonly<Record<number, string>> = {
  ...Object.fromEntries(numbered([874, 1250, 1251, 1252, 1253, 1254, 1255, 1256, 1257, 1258], 0, "windows-")),
  ...Object.fromEntries(numbered([2, 3, 4, 5, 6, 7, 8, 13, 15], 28590, "iso-8859-")),
  ...DOUBLE_BYTE,
  866: "ibm866",
  10000: "macintosh",
  20866: "koi8-r",
  21866: "koi8-u",
};

export const CODE_PAGES: readonly number[] = [...Object.keys(LABELS).map(Number), ASCII, LATIN_1, UTF_8];

/** Text's bytes in one code page, for the DT_STR and DT_TEXT types. */
export class CodePage {
  readonly #number: number;
  #bytesOfCharacter: ReadonlyMap<string, readonly number[]> | undefined;

  constructor(number: number) {
    this.#number = number;
  }

  /** Throws a Problem for a character that the code page lacks. */
  encode(text: string): Uint8Array {
    if (this.#number === UTF_8 || isAscii(text)) return new TextEncoder().encode(text);
    this.#bytesOfCharacter ??= this.#repertoire();
    const table = this.#bytesOfCharacter;
    const lacking = (character: string) =>
      refuse("invalid_value", text, `has "${character}", which code page ${this.#number} lacks`, "Use DT_WSTR.");
    return Uint8Array.from([...text].flatMap((character) => table.get(character) ?? lacking(character)));
  }

  sizeOf(text: string): number {
    return isAscii(text) ? text.length : this.encode(text).length;
  }

  decode(bytes: Uint8Array): string {
    const text = this.#decodeLeniently(bytes);
    if (Buffer.compare(this.encode(text), bytes) === 0) return text;
    return refuse("invalid_value", bytes, `are not text in code page ${this.#number}`);
  }

  #decodeLeniently(bytes: Uint8Array): string {
    if (this.#number === ASCII || this.#number === LATIN_1) return Buffer.from(bytes).toString("latin1");
    // Without `stream`, Node 20.19 takes Windows-1252 for Latin-1.
    return new TextDecoder(LABELS[this.#number] ?? "utf-8", { ignoreBOM: true }).decode(bytes, { stream: true });
  }

  /**
   * There is no TextEncoder for these, so each byte sequence is decoded once and the result turned round. iconv-lite
   * cannot write the user-defined characters of 932, 936 and 950, and writes other bytes for some of the rest.
   */
  #repertoire(): Map<string, readonly number[]> {
    const bytes = Array.from({ length: this.#number === ASCII ? 128 : 256 }, (_, byte) => byte);
    const leads = this.#number in DOUBLE_BYTE ? bytes.slice(0x81) : [];
    const sequences = [
      ...bytes.map((byte) => [byte]),
      ...leads.flatMap((lead) => bytes.slice(0x40).map((byte) => [lead, byte])),
    ];
    const pairs = sequences.map((sequence) => [this.#decodeLeniently(Uint8Array.from(sequence)), sequence] as const);
    return new Map(pairs.filter(([character]) => character.length === 1 && character !== "\uFFFD").reverse());
  }
}
