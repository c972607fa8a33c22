import type { AnyNode, Identifier } from "acorn";
import type { ParsedCallback } from "./parse-callback.js";
import { impureUseOf, isPureGlobal } from "./pure-globals.js";
import type { Scopes } from "./scopes.js";
import { type SyntaxTree, staticKey } from "./syntax-tree.js";

/** Globals that `.using()` can't stand in for, so "captures" would mislead. */
const HOST_GLOBAL = /^(Date|Intl|Buffer|Promise|Symbol|console|crypto|fetch|globalThis|performance|process)$/;
/** What jiti and vitest name the object that holds a module's imports. */
const IMPORT_HOLDER = /^(_[a-zA-Z]\w*|__vi(te_ssr)?_import_\d+__)$/;

/** Why the callback's text might not behave like the callback itself, or undefined if it is self-contained. */
export function closureReasonOf(
  { tree, parsesInStrictMode }: ParsedCallback,
  scopes: Scopes,
  nameKeeper: string | undefined,
): string | undefined {
  if (scopes.unsettledBy) return `uses ${scopes.unsettledBy}`;
  const free = scopes.free.filter(({ name }) => name !== nameKeeper);
  const outsiders = free.filter(({ name }) => !isPureGlobal(name));
  const captured = outsiders.filter(({ name }) => !HOST_GLOBAL.test(name));
  if (captured.length > 0) return `captures ${listOf(captured.map((reference) => nameAsWritten(reference, tree)))}`;
  if (outsiders.length > 0) return `uses ${listOf(outsiders.map(({ name }) => name))}`;
  return (
    firstReason(tree.nodes, (node) => outsideContextUse(node, tree)) ??
    firstReason(free, (global) => impureUseOf(global, tree)) ??
    ownNameUse(tree, scopes) ??
    sloppyArgumentsUse(tree, scopes) ??
    (parsesInStrictMode ? undefined : "is not valid in strict mode")
  );
}

function firstReason<Item>(items: readonly Item[], reasonFor: (item: Item) => string | undefined): string | undefined {
  return items.map(reasonFor).find((reason) => reason !== undefined);
}

function listOf(names: readonly string[]): string {
  const quoted = [...new Set(names)].map((name) => `\`${name}\``);
  return quoted.length === 1 ? quoted[0] : `${quoted.slice(0, -1).join(", ")} and ${quoted.at(-1)}`;
}

function nameAsWritten(reference: Identifier, tree: SyntaxTree): string {
  const member = IMPORT_HOLDER.test(reference.name) ? tree.memberOf(reference) : undefined;
  const imported = member && staticKey(member);
  return imported && imported !== "default" ? imported : reference.name;
}

function outsideContextUse(node: AnyNode, tree: SyntaxTree): string | undefined {
  switch (node.type) {
    case "ThisExpression":
    case "Super":
      return isInInnerMember(node, tree) ? undefined : `uses \`${tree.textOf(node)}\``;
    case "MetaProperty":
      return `uses \`${node.meta.name}.${node.property.name}\``;
    case "ImportExpression":
      return "uses `import()`";
    case "PrivateIdentifier":
      return isDeclaredByInnerClass(node, tree) ? undefined : `uses \`#${node.name}\``;
    case "MemberExpression": {
      // These lead from any value to the shared prototypes, and to `Function`.
      const key = staticKey(node);
      return key === "constructor" || key === "__proto__" ? `uses \`.${key}\`` : undefined;
    }
    default:
      return undefined;
  }
}

/** A plain inner function does not count: in sloppy mode its `this` can be the global object. */
function isInInnerMember(node: AnyNode, tree: SyntaxTree): boolean {
  for (const { parent, child } of tree.pathUpFrom(node)) {
    if (parent.type === "StaticBlock" || (parent.type === "PropertyDefinition" && parent.value === child)) return true;
    if (parent.type === "FunctionExpression" || parent.type === "FunctionDeclaration") {
      const holder = tree.parentOf(parent)?.type;
      return holder === "MethodDefinition" || holder === "Property";
    }
  }
  return false;
}

function isDeclaredByInnerClass(used: Extract<AnyNode, { type: "PrivateIdentifier" }>, tree: SyntaxTree): boolean {
  const declares = (member: AnyNode) =>
    "key" in member && member.key.type === "PrivateIdentifier" && member.key.name === used.name;
  return [...tree.pathUpFrom(used)].some(({ parent }) => parent.type === "ClassBody" && parent.body.some(declares));
}

/** A copy made from the text may call itself, but it is another object, without the original's properties. */
function ownNameUse(tree: SyntaxTree, scopes: Scopes): string | undefined {
  const asValue = scopes.variableOf(tree.root.id)?.references.find((reference) => {
    const parent = tree.parentOf(reference);
    return parent?.type !== "CallExpression" || parent.callee !== reference;
  });
  return asValue && `uses itself (\`${asValue.name}\`) as a value`;
}

/** Only in sloppy mode does `arguments` have a `callee`, and change along with the parameters. */
function sloppyArgumentsUse(tree: SyntaxTree, scopes: Scopes): string | undefined {
  const parameterChanges = tree.root.params.some((parameter) => scopes.variableOf(parameter)?.changes);
  const dependsOnMode = scopes.ownArguments.some((reference) => {
    const member = tree.memberOf(reference);
    return parameterChanges || (member && (staticKey(member) === "callee" || tree.isWritten(member)));
  });
  return dependsOnMode ? "uses `arguments` in a way that strict mode changes" : undefined;
}
