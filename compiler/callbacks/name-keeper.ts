// tsx, and esbuild with --keep-names, wrap each inner function that has a name: `__name(() => 1, "one")`. That helper
// would make a closure of the callback, so workers get a copy of it. A minifier renames it, so it is known by its uses.
import type { AnyNode, Identifier } from "acorn";
import { isPureGlobal } from "./pure-globals.js";
import type { Scopes } from "./scopes.js";
import { isFunction, type SyntaxTree } from "./syntax-tree.js";

const NAME_KEEPER_TEXT = /^\(([\w$]+),([\w$]+)\)=>[\w$]+\(\1,"name",\{value(:\2)?,configurable:(true|!0)\}\)$/;

/** The free name that is only ever used as the helper is, if there is one. Only its value can prove that it is that. */
export function likelyNameKeeper(tree: SyntaxTree, scopes: Scopes): string | undefined {
  const isNamable = (node: AnyNode) =>
    isFunction(node) ||
    node.type === "ClassExpression" ||
    node.type === "ThisExpression" ||
    scopes.variableOf(node)?.kind === "function";
  const givesName = (reference: Identifier) => {
    const call = tree.parentOf(reference);
    if (call?.type !== "CallExpression" || call.callee !== reference || call.arguments.length !== 2) return false;
    return isNamable(call.arguments[0]) && call.arguments[1].type === "Literal";
  };
  const name = scopes.free.find((reference) => !isPureGlobal(reference.name) && givesName(reference))?.name;
  return scopes.free.every((reference) => reference.name !== name || givesName(reference)) ? name : undefined;
}

export function isNameKeeper(value: unknown): boolean {
  if (typeof value !== "function") return false;
  return NAME_KEEPER_TEXT.test(Function.prototype.toString.call(value).replace(/\s/g, ""));
}

/** An expression for the function that brings its own helper. */
export function withNameKeeper(text: string, nameKeeper: string): string {
  const helper = '(target, value) => Object.defineProperty(target, "name", { value, configurable: true })';
  return `((${nameKeeper}) => (${text}))(${helper})`;
}
