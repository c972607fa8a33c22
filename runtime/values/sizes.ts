import { invalidOption } from "./invalid-option.js";

const UNITS = ["B", "KB", "MB", "GB", "TB"];

/** A number of bytes, or text such as "512MB". The units are powers of 1024. */
export function bytesOf(option: string, given: unknown, most: number): number {
  const text = typeof given === "number" || typeof given === "string" ? String(given) : "";
  const [, count, unit = "B"] = /^(\d+(?:\.\d+)?) ?([KMGT]?B)?$/i.exec(text) ?? [];
  const bytes = Math.floor(Number(count) * 1024 ** UNITS.indexOf(unit.toUpperCase()));
  if (bytes >= 1 && bytes <= most) return bytes;
  const limit = most === Infinity ? "" : `, up to ${most / 2 ** 20}MB`;
  throw invalidOption(option, given, `Give a number of bytes, or a size such as "8MB"${limit}.`);
}
