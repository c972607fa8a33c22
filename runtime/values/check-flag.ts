import { invalidOption } from "./sizes.js";

export function checkFlag(option: string, given: unknown): boolean {
  if (typeof given === "boolean") return given;
  throw invalidOption(option, given, "Give true or false.");
}
