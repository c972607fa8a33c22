import type { Schema } from "../../dsl/columns/column-type.js";
import type { Expression } from "../../dsl/steps/expression.js";
import { ExpressionError, typeError } from "./expression-error.js";
import { fold } from "./fold.js";
import { functionNamed } from "./functions.js";
import { explicitCast } from "./legal-casts.js";
import { numberLiteral, typeOfSyntax } from "./literals.js";
import { nameTerm, variableTerm } from "./names.js";
import { binary, conditional, unary } from "./operators.js";
import { parse, type Syntax } from "./parser.js";
import { literal, TEXT, type Term } from "./term.js";

interface Surroundings {
  readonly columns: Schema;
  /** The variables by name. A template's values are added to them, under keys of their own. */
  readonly variables: Record<string, unknown>;
  /** Whether the result cuts a value that is too long, so that casts do too. */
  readonly cuts?: boolean;
}

/** Parses an expression, checks its types and folds its constants. It throws an ExpressionError. */
export function checkExpression(expression: Expression, { columns, variables, cuts = false }: Surroundings): Term {
  const { text, values, locale } = expression;
  const firstKey = Object.keys(variables).length;
  const keysOfBound = new Map(values.map((_, index) => [`#${index + 1}`, `#${firstKey + index + 1}`]));
  for (const [index, key] of [...keysOfBound.values()].entries()) variables[key] = values[index];
  const unused = new Set(keysOfBound.keys());

  function check(syntax: Syntax): Term {
    switch (syntax.kind) {
      case "number":
        return numberLiteral(syntax.text, syntax);
      case "string":
        return literal(syntax.text, TEXT, syntax);
      case "null":
        return literal(null, typeOfSyntax(syntax.type), syntax);
      case "name":
        return nameTerm(syntax, columns);
      case "variable":
        unused.delete(syntax.text);
        return variableTerm(syntax, keysOfBound.get(syntax.text) ?? syntax.text, variables);
      case "cast": {
        const type = typeOfSyntax(syntax.type);
        return explicitCast(check(syntax.operands[0]), type, syntax, { cuts: cuts || expression.cuts, locale });
      }
      case "call":
        return functionNamed(syntax.name)(syntax.operands.map(check), syntax);
      case "unary":
        return unary(syntax.operator, checkOperand(syntax.operands[0]), syntax);
      case "binary": {
        const [left, right] = syntax.operands.map(checkOperand);
        const divides = syntax.operator === "/" || syntax.operator === "%";
        const term = binary(syntax.operator, left, right, syntax.symbol, syntax);
        if (divides) refuseZero(right);
        return term;
      }
      case "conditional":
        return conditional(syntax.operands.map(checkOperand), syntax.symbol, syntax);
    }
  }

  function checkOperand(syntax: Syntax): Term {
    const term = check(syntax);
    if (syntax.kind !== "null" || term.type.name !== "DT_STR") return term;
    return typeError("A DT_STR NULL cannot be an operand.", syntax, "Write NULL(DT_WSTR, n), or put a cast before it.");
  }

  const term = check(parse(text));
  for (const name of unused) {
    const start = text.indexOf(`@[${name}]`);
    const hint = 'Join it to the text with +, as in "before " + value + " after".';
    throw new ExpressionError(
      "expression_syntax",
      "A template's value is inside a string or a name.",
      { start, end: start + name.length + 3 },
      hint,
    );
  }
  return fold(term);
}

/** A constant divisor of zero would fail every row, whatever the dividend. */
function refuseZero(divisor: Term): void {
  const constant = fold(divisor);
  if (constant.kind !== "literal" || constant.value !== 0) return;
  throw new ExpressionError("division_by_zero", "The divisor is zero.", divisor.place, "Divide by another number.");
}
