import type { Heap } from "../../memory/heap.js";
import { FrameReader } from "./frames.js";
import { openStoredBytes, type StoredFile } from "./stored-bytes.js";
import type { StoredFormat } from "./stored-format.js";

/**
 * Reads as far as the first row.
 * @param decode Takes the header's text, which is empty if the file does not start with one.
 */
export async function openFrames<Header>(
  format: StoredFormat,
  stored: StoredFile,
  heap: Heap,
  decode: (text: string, file: string | undefined) => Header,
) {
  const bytes = await openStoredBytes(format, stored);
  const reader = new FrameReader(format, bytes, heap);
  const close = async () => {
    reader.free();
    await bytes.close();
  };
  try {
    await reader.readPreamble();
    const first = await reader.next();
    const header = decode(first?.count === 0 ? heap.values.decodeText(first.start, first.end) : "", bytes.file);
    return { header, reader, file: bytes.file, close };
  } catch (error) {
    await close();
    throw error;
  }
}
