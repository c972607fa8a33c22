/** How text becomes a file's bytes. */
export interface Encoder {
  /** What a file starts with. */
  readonly mark: Buffer;
  /** Throws a Problem for text that the encoding cannot hold. */
  check(text: string): void;
  encode(text: string): Buffer;
}

const UTF_8: Encoder = { mark: Buffer.alloc(0), check() {}, encode: (text) => Buffer.from(text) };

export async function encoderOf(encoding: string | undefined): Promise<Encoder> {
  return encoding === undefined ? UTF_8 : (await import("../encodings.js")).encoderOf(encoding);
}
