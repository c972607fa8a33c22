// A UUID is text in a batch, and 16 bytes in a file.
export const UUID_BYTES = 16;
export const UUID_LENGTH = 36;

/** Where each byte's two digits are in the text. */
const PLACES = [0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34];
const HEX_DIGITS = "0123456789abcdef";
const HYPHEN = 45;
const valueOfDigit = (code: number): number => (code & 15) + 9 * (code >> 6);

export function packUuid(bytes: Uint8Array, to: number, text: Uint8Array, from: number): void {
  for (let index = 0; index < UUID_BYTES; index++) {
    const digits = from + PLACES[index];
    bytes[to + index] = 16 * valueOfDigit(text[digits]) + valueOfDigit(text[digits + 1]);
  }
}

export function unpackUuid(text: Uint8Array, to: number, bytes: Uint8Array, from: number): void {
  text[to + 8] = text[to + 13] = text[to + 18] = text[to + 23] = HYPHEN;
  for (let index = 0; index < UUID_BYTES; index++) {
    text[to + PLACES[index]] = HEX_DIGITS.charCodeAt(bytes[from + index] >> 4);
    text[to + PLACES[index] + 1] = HEX_DIGITS.charCodeAt(bytes[from + index] & 15);
  }
}
