import { CompileError } from "../../dsl/errors.js";

export function invalidConnection(reason: string, hint?: string): CompileError {
  return new CompileError({ code: "invalid_connection", reason, hint });
}
