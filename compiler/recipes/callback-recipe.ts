import type { AnyNode, BinaryExpression, CallExpression, LogicalExpression } from "acorn";
import { usesOfArgument } from "../callbacks/argument-uses.js";
import { type ParsedCallback, parseCallback } from "../callbacks/parse-callback.js";
import { Scopes } from "../callbacks/scopes.js";
import { type CallbackNode, staticKey } from "../callbacks/syntax-tree.js";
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

/**
 * @param source That of a self-contained callback.
 * @param texts The columns that it sees as strings.
 */
export function recipeOfCallback(source: string, gives: "text" | "test", texts: readonly string[]): Recipe | undefined {
  const { tree } = parseCallback(source) as ParsedCallback;
  const scopes = new Scopes(tree);
  const { reads } = usesOfArgument(0, tree, scopes);
  const result = resultOf(tree.root);
  if (result === undefined || tree.nodes.length > MOST_NODES) return undefined;
  const columns = new Map<AnyNode, string>();
  for (const [node, name] of reads) {
    const mentions = node.type === "MemberExpression" ? [node] : (scopes.variableOf(node)?.references ?? []);
    if (texts.includes(name)) for (const mention of mentions) columns.set(mention, name);
  }
  const reader = new RecipeReader(columns);
  return ifCovered(() => (gives === "text" ? { text: reader.textOf(result) } : { test: reader.testOf(result) }));
}

/** The one expression that a function consists of, if nothing in its parameters can run or throw. */
function resultOf({ params, body, async, generator }: CallbackNode): AnyNode | undefined {
  const isPlain = (parameter: AnyNode) =>
    parameter.type === "Identifier" ||
    (parameter.type === "ObjectPattern" &&
      parameter.properties.every(
        (part) => part.type === "Property" && !part.computed && part.value.type === "Identifier",
      ));
  if (async || generator || params.length > 1 || !params.every(isPlain)) return undefined;
  if (body.type !== "BlockStatement") return body;
  const [statement, ...others] = body.body;
  return statement?.type === "ReturnStatement" && others.length === 0 ? (statement.argument ?? undefined) : undefined;
}

const not = (test: TestRecipe): TestRecipe => ({ kind: "not", test });
const isNullLiteral = (node: AnyNode) => node.type === "Literal" && node.raw === "null";

class RecipeReader {
  readonly #columns: ReadonlyMap<AnyNode, string>;

  constructor(columns: ReadonlyMap<AnyNode, string>) {
    this.#columns = columns;
  }

  textOf(node: AnyNode): TextRecipe {
    const name = this.#columns.get(node);
    if (name !== undefined) return { kind: "column", name };
    switch (node.type) {
      case "Literal":
        return typeof node.value === "string" ? literal(node.value) : uncovered();
      case "TemplateLiteral": {
        const parts = node.quasis.flatMap(({ value }, index) => [
          ...(value.cooked ? [literal(value.cooked)] : []),
          ...node.expressions.slice(index, index + 1).map((part) => this.textOf(part)),
        ]);
        return { kind: "join", parts };
      }
      case "BinaryExpression":
        return node.operator === "+"
          ? { kind: "join", parts: [this.textOf(node.left), this.textOf(node.right)] }
          : uncovered();
      case "ChainExpression":
        return this.textOf(node.expression);
      case "CallExpression":
        return this.#methodOf(node);
      case "LogicalExpression":
        return this.#fallbackOf(node);
      case "ConditionalExpression":
        return {
          kind: "choose",
          test: this.#truthOf(node.test),
          ifSo: this.textOf(node.consequent),
          ifNot: this.textOf(node.alternate),
        };
      default:
        return uncovered();
    }
  }

  /** For an expression that gives true or false. */
  testOf(node: AnyNode): TestRecipe {
    switch (node.type) {
      case "UnaryExpression":
        return node.operator === "!" ? not(this.#truthOf(node.argument)) : uncovered();
      case "LogicalExpression":
        return this.#bothOf(node, (side) => this.testOf(side));
      case "BinaryExpression":
        return this.#comparisonOf(node);
      case "ChainExpression":
        return this.testOf(node.expression);
      case "CallExpression": {
        const [kind, of, [part, ...others]] = this.#callOf(node);
        const isSearch = kind === "startsWith" || kind === "endsWith" || kind === "includes";
        // The search is a plain one, whose time grows with the length of what it looks for.
        const isQuick = kind !== "includes" || part?.type === "Literal";
        return isSearch && isQuick && part && others.length === 0 ? { kind, of, part: this.textOf(part) } : uncovered();
      }
      default:
        return uncovered();
    }
  }

  /** Where only its truthiness counts. Null and empty text have none. */
  #truthOf(node: AnyNode): TestRecipe {
    const name = this.#columns.get(node);
    if (name === undefined)
      return node.type === "LogicalExpression" ? this.#bothOf(node, (side) => this.#truthOf(side)) : this.testOf(node);
    const isEmpty: TestRecipe = { kind: "equals", of: { kind: "column", name }, part: literal("") };
    return not({ kind: "or", tests: [{ kind: "isNull", name }, isEmpty] });
  }

  #bothOf({ operator, left, right }: LogicalExpression, read: (side: AnyNode) => TestRecipe): TestRecipe {
    return operator === "??"
      ? uncovered()
      : { kind: operator === "&&" ? "and" : "or", tests: [read(left), read(right)] };
  }

  #comparisonOf({ operator, left, right }: BinaryExpression): TestRecipe {
    if (!["===", "==", "!==", "!="].includes(operator)) uncovered();
    const other = isNullLiteral(right) ? left : isNullLiteral(left) ? right : undefined;
    const test: TestRecipe = other
      ? { kind: "isNull", name: this.#columns.get(other) ?? uncovered() }
      : { kind: "equals", of: this.textOf(left), part: this.textOf(right) };
    return operator.startsWith("!") ? not(test) : test;
  }

  #fallbackOf({ operator, left, right }: LogicalExpression): TextRecipe {
    const [name, given, fallback] = [this.#columns.get(left), this.textOf(left), this.textOf(right)];
    if (operator === "||") return { kind: "choose", test: this.#truthOf(left), ifSo: given, ifNot: fallback };
    if (operator !== "??") uncovered();
    return name === undefined
      ? given
      : { kind: "choose", test: { kind: "isNull", name }, ifSo: fallback, ifNot: given };
  }

  #methodOf(node: CallExpression): TextRecipe {
    const [kind, of, given] = this.#callOf(node);
    if (
      kind === "toUpperCase" ||
      kind === "toLowerCase" ||
      kind === "trim" ||
      kind === "trimStart" ||
      kind === "trimEnd"
    )
      return given.length === 0 ? { kind, of } : uncovered();
    const [from = 0, to] = given.map(indexOf);
    const isSlice = kind === "slice" || (kind === "substring" && from >= 0 && (to ?? from) >= from);
    return isSlice ? { kind: "slice", of, from, to } : uncovered();
  }

  #callOf({
    callee,
    arguments: given,
  }: CallExpression): [method: string | undefined, of: TextRecipe, given: AnyNode[]] {
    return callee.type === "MemberExpression" ? [staticKey(callee), this.textOf(callee.object), given] : uncovered();
  }
}

function indexOf(node: AnyNode): number {
  if (node.type === "UnaryExpression" && node.operator === "-") return 0 - indexOf(node.argument);
  const value = node.type === "Literal" ? node.value : undefined;
  return typeof value === "number" && Number.isInteger(value) && value <= LARGEST_INDEX ? value : uncovered();
}
