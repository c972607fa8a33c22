import type { AnyNode } from "acorn";
import type { Schema } from "../../dsl/columns/column-type.js";
import { rowProblems, usingProblems } from "./argument-problems.js";
import { type ArgumentUses, usesOfArgument } from "./argument-uses.js";
import type { CallbackProblem } from "./callback-problem.js";
import { closureReasonOf } from "./closure-reason.js";
import { ColumnValues } from "./column-values.js";
import { likelyNameKeeper, withNameKeeper } from "./name-keeper.js";
import { operatorProblem } from "./operator-problems.js";
import { parseCallback } from "./parse-callback.js";
import { Scopes } from "./scopes.js";
import { type CallbackNode, type SyntaxTree, staticKey } from "./syntax-tree.js";
import { truthinessProblem } from "./truthiness-problems.js";

export interface CallbackAnalysis {
  /** Columns read, in schema order. All of them if the row escapes or the text can't be parsed. */
  reads: readonly string[];
  /** Set for a self-contained callback: a strict-mode expression for the function, safe to wrap in parentheses. */
  text?: string;
  /** Set for a closure: why, as words for `explain`, such as "captures `rate`". */
  closureReason?: string;
  /** The globals a self-contained callback names. */
  globals: readonly string[];
  /** A name that it captures, which must prove to be the helper of a bundler that keeps names. `text` has its own. */
  nameKeeper?: string;
  /** The members that a self-contained callback names, other than columns. The program may have patched them in. */
  members: readonly string[];
  /** Self-contained, and the same inputs give the same result, so that results can be cached. */
  deterministic: boolean;
  /** Set for a self-contained callback that calls Math.random. */
  isRandom?: boolean;
  problems: readonly CallbackProblem[];
}

export interface CallbackOptions {
  /** The row's columns. */
  schema: Schema;
  /** The keys of the second argument, given by `.using()`. Undefined if it is something else. */
  usingNames: readonly string[] | undefined;
  /** True for script steps, which may be async functions or generators. */
  allowAsync: boolean;
}

/** Learns what a `(row, using) => value` callback reads, and where it can run, from its `toString()`. */
export function analyzeCallback(source: string, options: CallbackOptions): CallbackAnalysis {
  const columnNames = options.schema.map(({ name }) => name);
  const parsed = parseCallback(source);
  if (!parsed) {
    const closureReason = /\[native code\]\s*\}\s*$/.test(source)
      ? "its text is not available (bound or native function)"
      : "its text can't be parsed as a function";
    return { reads: columnNames, closureReason, globals: [], members: [], deterministic: false, problems: [] };
  }

  const { tree, text } = parsed;
  const scopes = new Scopes(tree);
  const row = usesOfArgument(0, tree, scopes);
  const reads = scopes.unsettledBy ? columnNames : columnsRead(row, columnNames);
  const problems = [
    ...(options.allowAsync ? [] : formProblems(tree.root)),
    ...bodyProblems(tree, scopes, row, options),
  ];
  const nameKeeper = likelyNameKeeper(tree, scopes);
  const closureReason = closureReasonOf(parsed, scopes, nameKeeper);
  if (closureReason !== undefined)
    return { reads, closureReason, globals: [], members: [], deterministic: false, problems };
  const members = memberNames(tree, row, columnNames);
  const isRandom = drawsRandomNumbers(tree, scopes);
  // A promise or an iterator can't be handed out twice.
  const deterministic = !(isRandom || tree.root.async || tree.root.generator);
  return {
    reads,
    text: nameKeeper === undefined ? text : withNameKeeper(text, nameKeeper),
    globals: freeNames(scopes).filter((name) => name !== nameKeeper),
    nameKeeper,
    members,
    deterministic,
    isRandom,
    problems,
  };
}

function freeNames(scopes: Scopes): string[] {
  return [...new Set(scopes.free.map(({ name }) => name))];
}

function memberNames(tree: SyntaxTree, row: ArgumentUses, columnNames: readonly string[]): string[] {
  const isColumn = (node: AnyNode) => columnNames.includes(row.reads.get(node) as string);
  return [...new Set(tree.nodes.flatMap((node) => (isColumn(node) ? [] : (staticKey(node) ?? []))))];
}

function columnsRead(row: ArgumentUses, columnNames: readonly string[]): readonly string[] {
  const keys = [...row.reads.values()];
  // An inherited method, such as `row.hasOwnProperty("x")`, sees the whole row.
  const escapes = row.escapes || keys.some((key) => key in Object.prototype && !columnNames.includes(key));
  return escapes ? columnNames : columnNames.filter((name) => keys.includes(name));
}

/** Sound because a self-contained callback spells out each member of a global that it uses. */
function drawsRandomNumbers(tree: SyntaxTree, scopes: Scopes): boolean {
  return scopes.free.some((global) => staticKey(tree.memberOf(global) ?? global) === "random");
}

function formProblems({ async, generator }: CallbackNode): CallbackProblem[] {
  if (generator) {
    const hint = "Return one value, or use a script step to make several rows from one.";
    return [{ code: "generator_callback", message: "A row callback can't be a generator.", hint }];
  }
  const hint = "Remove `async`, or use a script step if it has to wait for something.";
  return async ? [{ code: "async_callback", message: "A row callback can't be async.", hint }] : [];
}

function bodyProblems(
  tree: SyntaxTree,
  scopes: Scopes,
  row: ArgumentUses,
  options: CallbackOptions,
): CallbackProblem[] {
  // A callback that calls itself may pass anything in place of the row.
  const callsItself = (scopes.variableOf(tree.root.id)?.references.length ?? 0) > 0;
  if (scopes.unsettledBy || callsItself) return [];
  const columnNames = options.schema.map(({ name }) => name);
  const values = new ColumnValues(tree, scopes, row, options.schema);
  const problems = [
    ...rowProblems(row, columnNames, tree),
    ...(options.usingNames ? usingProblems(usesOfArgument(1, tree, scopes), options.usingNames, tree) : []),
    ...tree.nodes.flatMap((node) => operatorProblem(node, tree, values) ?? truthinessProblem(node, tree, values) ?? []),
  ];
  return [...new Map(problems.map((problem) => [problem.message, problem])).values()];
}
