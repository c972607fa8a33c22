/** The longest element that a reject keeps whole. */
const RAW_LIMIT = 2 ** 20;

/** The end of what has been read of a document, from which a row's own text is cut. */
export class RecentText {
  readonly #pieces: { readonly start: number; readonly text: string }[] = [];
  #end = 0;

  add(text: string): void {
    while (this.#pieces.length > 1 && this.#end - this.#pieces[1].start > RAW_LIMIT) this.#pieces.shift();
    this.#pieces.push({ start: this.#end, text });
    this.#end += text.length;
  }

  /** Undefined if that is more than is kept. */
  slice(from: number, to: number): string | undefined {
    if (to - from > RAW_LIMIT) return undefined;
    let slice = "";
    for (let index = this.#pieces.length - 1; index >= 0; index--) {
      const { start, text } = this.#pieces[index];
      if (start < to) slice = text.slice(Math.max(from - start, 0), to - start) + slice;
      if (start <= from) break;
    }
    return slice;
  }
}
