import type { AnyNode } from "acorn";
import { parseCallback } from "./parse-callback.js";
import { Scopes, type Variable } from "./scopes.js";

/** A self-contained callback's text without what loaders change in it: layout, quotes, brackets and the names of its own variables. */
export function shapeOfCallback(text: string): string {
  const { tree } = parseCallback(text) as NonNullable<ReturnType<typeof parseCallback>>;
  const scopes = new Scopes(tree);
  const numbers = new Map<Variable, number>();

  function essenceOf(node: AnyNode): unknown {
    const variable = scopes.variableOf(node);
    if (variable !== undefined) return numbers.get(variable) ?? numbers.set(variable, numbers.size).size - 1;
    if (node.type === "Identifier") return node.name;
    if (node.type === "Literal") return `${typeof node.value} ${node.value}`;
    if (node.type === "UnaryExpression" && node.operator === "void" && node.argument.type === "Literal")
      return "undefined";
    const { start, end, shorthand, ...rest } = node as AnyNode & { shorthand?: boolean };
    // In `{ a }` the key may be the very node that is the variable.
    if (node.type === "Property" && !node.computed)
      return { ...rest, key: node.key.type === "Identifier" ? node.key.name : node.key };
    // Only a tag sees how a template was spelled.
    const isUntagged =
      node.type === "TemplateElement" &&
      tree.parentOf(tree.parentOf(node) as AnyNode)?.type !== "TaggedTemplateExpression";
    return isUntagged ? node.value.cooked : rest;
  }
  return JSON.stringify(tree.root, (_, value) =>
    typeof value?.type === "string" && "start" in value ? essenceOf(value) : value,
  );
}
