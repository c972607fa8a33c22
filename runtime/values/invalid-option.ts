import { CompileError } from "../../dsl/errors.js";
import { showValue } from "./problem.js";

/** The error's `option` says which it is about. */
export function invalidOption(option: string, given: unknown, hint: string): CompileError {
  const reason = `The option ${option} cannot be ${showValue(given)}.`;
  return Object.defineProperty(new CompileError({ code: "invalid_option", reason, hint }), "option", { value: option });
}
