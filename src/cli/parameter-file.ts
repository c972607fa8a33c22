import { readFile } from "node:fs/promises";
import { usageError } from "./usage.js";

/** The members of a JSON object. No message quotes the file, which may hold secrets. */
export async function readParameters(file: string): Promise<Record<string, unknown>> {
  const bytes = await readFile(file).catch(({ message }) => {
    throw usageError(`The file of parameters cannot be read: ${message}`);
  });
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    // A number goes on as its text, since a double could not hold every decimal or bigint.
    const values = JSON.parse(
      text.replace(/"(?:[^"\\]|\\.)*"|(-?\d[\d.e+-]*)/gi, (token, number) => (number ? `"${number}"` : token)),
    );
    if (Object.getPrototypeOf(values) === Object.prototype) return values;
  } catch {
    // It gets the same message as any other JSON.
  }
  throw usageError(`${file} is not a JSON object in UTF-8.`, 'Write it as { "inbox": "in", "limit": 100 }.');
}
