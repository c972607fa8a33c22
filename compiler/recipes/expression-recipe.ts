import { type Term, termsIn } from "../expressions/term.js";
import {
  ifCovered,
  LARGEST_INDEX,
  literal,
  MOST_NODES,
  type Recipe,
  type TestRecipe,
  type TextRecipe,
  uncovered,
} from "./recipe.js";

/** For an expression that gives text. Its own code compares a column with a literal on bytes already. */
export function recipeOfExpression(term: Term): Recipe | undefined {
  return [...termsIn(term)].length > MOST_NODES ? undefined : ifCovered(() => ({ text: textOf(term) }));
}

function textOf(term: Term): TextRecipe {
  const [first, second, third] = term.operands;
  switch (term.kind === "operation" ? term.write.calls : term.kind) {
    case "column":
      return { kind: "column", name: nameOf(term) };
    case "literal":
      return "value" in term && typeof term.value === "string" ? literal(term.value) : uncovered();
    case "replaceNull":
      return {
        kind: "choose",
        test: { kind: "isNull", name: nameOf(first) },
        ifSo: textOf(second),
        ifNot: textOf(first),
      };
    case "choose":
      return { kind: "choose", test: testOf(first), ifSo: textOf(second), ifNot: textOf(third) };
    case "concatenate":
      return { kind: "join", parts: term.operands.map(textOf) };
    case "upper":
      return { kind: "toUpperCase", of: textOf(first) };
    case "lower":
      return { kind: "toLowerCase", of: textOf(first) };
    case "trim":
      return { kind: "trim", of: textOf(first), onlySpaces: true };
    case "trimStart":
      return { kind: "trimStart", of: textOf(first), onlySpaces: true };
    case "trimEnd":
      return { kind: "trimEnd", of: textOf(first), onlySpaces: true };
    case "left":
      return { kind: "slice", of: textOf(first), from: 0, to: countOf(second, 0) };
    case "right":
      return { kind: "slice", of: textOf(first), from: -countOf(second, 1), to: undefined };
    case "substring": {
      const from = countOf(second, 1) - 1;
      return { kind: "slice", of: textOf(first), from, to: from + countOf(third, 0) };
    }
    default:
      return uncovered();
  }
}

function testOf(term: Term): TestRecipe {
  if (term.kind === "sameText")
    return { kind: "equals", of: { kind: "column", name: term.name }, part: literal(term.text) };
  return term.kind === "isNull" ? { kind: "isNull", name: nameOf(term.operands[0]) } : uncovered();
}

const nameOf = (term: Term): string => (term.kind === "column" ? term.name : uncovered());

function countOf(term: Term, least: number): number {
  const value = term.kind === "literal" ? term.value : undefined;
  return typeof value === "number" && value >= least && value <= LARGEST_INDEX ? value : uncovered();
}
