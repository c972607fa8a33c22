import type { Address } from "../kernels/kernels.js";
import type { Heap } from "./heap.js";

const WINDOW_BYTES = 4096;
/** A row's values may be asked for in any order, so a window starts a little before the first. */
const LEAD_BYTES = 128;

export type InputText = ReturnType<typeof inputText>;

/**
 * Decodes the text in a segment's input. A call into Node costs as much as copying hundreds of bytes, so it makes one
 * string of a window of bytes, and cuts ASCII values out of that. Such a value keeps its whole window alive, so it
 * must not go to anything that may keep it.
 */
export function inputText({ u8, kernels: { isAscii }, values: { decodeText } }: Heap) {
  const buffer = Buffer.from(u8.buffer);
  const input = { start: 0, end: 0 };
  const window = { start: 0, end: 0, text: "" };

  function decodeOutside(start: Address, end: Address): string {
    if (start < input.start || end > input.end || end - start > WINDOW_BYTES / 4) return decodeText(start, end);
    window.start = Math.max(input.start, start - LEAD_BYTES);
    window.end = Math.min(input.end, window.start + WINDOW_BYTES);
    window.text = buffer.toString("latin1", window.start, window.end);
    return window.text.slice(start - window.start, end - window.start);
  }

  return {
    /** Says which bytes will stay as they are until the next call. */
    open(start: Address, end: Address): void {
      [input.start, input.end] = [start, end];
      window.start = window.end = 0;
    },

    decode(start: Address, end: Address): string {
      if (isAscii(start, end) === 0) return decodeText(start, end);
      if (start < window.start || end > window.end) return decodeOutside(start, end);
      return window.text.slice(start - window.start, end - window.start);
    },
  };
}
