// The tasks that set variables.
import { unmapped } from "../findings.js";
import type { Scope } from "../scope.js";
import { formulaOf } from "../values/formula.js";
import { isText, kindOf, type Readable, type SsisType } from "../values/types.js";
import { type Code, call, member } from "../write/code.js";

/** `@name = expression`, as an Expression task and a For Loop have it. */
export function assignmentOf(text: string, scope: Scope): Code {
  const [, bracketed, bare, expression] =
    /^\s*@(?:\[([^\]]*)\]|([\p{L}\p{N}_]+))\s*:?=(?!=)(.*)$/su.exec(text) ??
    unmapped("Its expression is not of the form @name = value.");
  const variable = scope.variable(bracketed ?? bare);
  const { code, type } = variable.setIn(scope);
  return call(member(code, "set"), ...formulaOf(expression, scope, { result: type, isSecret: variable.isSecret }).args);
}

/** The task that gives a variable the value of a Ref. */
export function assignment(target: Readable, source: Readable, isNullable = false): Code {
  const set = member(target.code, "set");
  const kinds = [target, source].map(({ type }) => kindOf(type));
  if (kinds[0] === kinds[1] && !isNullable) return call(set, source.code);
  return call(set, { value: source.code }, call("expr", conversionOf(target.type, kinds[0] !== kinds[1], isNullable)));
}

/** A null becomes the type's default, as in SSIS. */
function conversionOf(type: SsisType, needsCast: boolean, isNullable: boolean): string {
  const cast = `(${isText(type) ? "DT_WSTR,4000" : type.name === "DECIMAL" ? "DT_DECIMAL,10" : `DT_${type.name}`})`;
  const zero = { string: '""', boolean: "FALSE" }[kindOf(type) as string] ?? `${cast}0`;
  return `${isNullable ? `ISNULL(@value) ? ${zero} : ` : ""}${needsCast ? cast : ""}@value`;
}
