import { on } from "node:events";
import type { WriteStream } from "node:tty";

const [CONTROL_C, CONTROL_D] = ["\x03", "\x04"];
/** What an arrow or a function key sends. It ends with a letter, which is no answer. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: it starts with Escape.
const ESCAPE_SEQUENCE = /\x1b(?:\[{1,2}[0-?]*|O\d*)[@-~]/g;

/**
 * Waits for one of some keys, and leaves the terminal as it was. Enter counts as a space, and the end of input as `q`.
 * @param keys Their characters.
 */
export async function ask(output: WriteStream, prompt: string, keys: string, signal: AbortSignal): Promise<string> {
  const { stdin } = process;
  const [wasRaw, wasFlowing] = [stdin.isRaw, stdin.readableFlowing === true];
  const key = await (async () => {
    const typed = on(stdin, "data", { signal, close: ["end"] });
    stdin.setRawMode(true).resume();
    // A line that wrapped could not be cleared.
    output.write(prompt.slice(0, (output.columns || 80) - 1));
    for await (const [bytes] of typed) {
      const pressed = String(bytes)
        .replace(ESCAPE_SEQUENCE, "")
        .replace(/[\r\n]/g, " ");
      const found = [...pressed.toLowerCase()].find((key) => (keys + CONTROL_C + CONTROL_D).includes(key));
      if (found !== undefined) return found;
    }
    return CONTROL_D;
  })().finally(() => {
    stdin.setRawMode(wasRaw);
    if (!wasFlowing) stdin.pause();
    output.write("\r\x1b[K");
  });
  // A terminal in raw mode sends no signal, and the program around the run may be waiting for one.
  if (key === CONTROL_C) process.kill(process.pid, "SIGINT");
  return keys.includes(key) ? key : "q";
}
