import { invalidOption } from "./invalid-option.js";

export function checkFlag(option: string, given: unknown): boolean {
  if (typeof given === "boolean") return given;
  throw invalidOption(option, given, "Give true or false.");
}
