// Puts rows in memory in the place of sources and destinations. Their columns, checks and conversions stay.

import type { Stream } from "../../compiler/graph/assembly.js";
import { detailOf } from "../../compiler/graph/step-label.js";
import { CACHING_OPTIONS } from "../../compiler/steps/lookup-caching.js";
import { optionsOfEndpoint, sourcesIn } from "../../compiler/workflow/settings.js";
import type { Columns, Named } from "../../dsl/columns/columns.js";
import { didYouMean } from "../../dsl/did-you-mean.js";
import { Endpoint, type RowsSpec } from "../../dsl/endpoints/endpoint.js";
import { rows } from "../../dsl/endpoints/rows.js";
import { CompileError } from "../../dsl/errors.js";
import { isRecord } from "../../dsl/flow/step-node.js";
import type { NodeOf, StepNode } from "../../dsl/steps/nodes.js";
import { invalidOption } from "../../runtime/values/invalid-option.js";
import { showValue } from "../../runtime/values/problem.js";
import { pathOfEndpoint } from "../../runtime/workflow/targets.js";
import type { Inputs } from "../../runtime/workflow/values/inputs.js";
import { isAt } from "./same-place.js";
import { roleOf, standingIn } from "./stand-in-nodes.js";

type Key = string | Endpoint;
type Refuse = (reason: string, hint: string) => never;

const pairsOf = <Value>(named: Named<Value>) =>
  (Array.isArray(named) ? named : Object.entries(named)) as (readonly [string, Value])[];

export class Swaps {
  readonly #given: ReadonlyMap<Key, unknown>;
  readonly #used = new Set<Key>();
  /** All that a swap could have been called. */
  readonly #names = new Set<string>();
  readonly #parameters = new Set<string>();

  constructor(given: unknown) {
    const pairs = isRecord(given) ? Object.entries(given as object) : given instanceof Map ? [...given] : given;
    const isPair = (pair: unknown) =>
      Array.isArray(pair) && (typeof pair[0] === "string" || pair[0] instanceof Endpoint);
    if (!Array.isArray(pairs) || !pairs.every(isPair))
      throw invalidOption("swap", given, 'Write { "in/orders.csv": rows }, or [[endpoint, rows]].');
    this.#given = new Map(pairs);
  }

  readonly rewrite = (node: StepNode, name: string, inputs: readonly Stream[]): StepNode => {
    // Rows in memory cannot be asked for some keys.
    if (node.kind === "lookup" && inputs[1].reference === undefined && isInDatabase(node.inputs[1].node))
      return { ...node, options: without(node.options, CACHING_OPTIONS) };
    const role = roleOf(node);
    const key = role && this.#keyOf(node, name);
    if (key === undefined) return node;
    const refuse: Refuse = (reason, hint) => {
      throw new CompileError({ code: "invalid_option", reason, hint, step: name, location: node.site.location });
    };
    const given = this.#given.get(key);
    if (role === "source") return sourceOf(node, given, refuse);
    if (!Array.isArray(given) || !Object.isExtensible(given))
      refuse(`A destination cannot be swapped for ${showValue(given)}.`, "Give an array that can take its rows.");
    return standingIn(node, { kind: "array", rows: given as unknown[] });
  };

  /** Call it once all graphs are built. A misspelled name would otherwise leave the real endpoint in use. */
  settle(inputs: Inputs): void {
    for (const name of this.#parameters) inputs.spare.add(name);
    const unused = [...this.#given.keys()].find((key) => !this.#used.has(key));
    if (unused === undefined) return;
    const isName = typeof unused === "string";
    throw new CompileError({
      code: "unknown_step",
      reason: `No data flow has ${isName ? `a source or a destination ${showValue(unused)}` : "that endpoint"} to swap.`,
      hint: isName ? didYouMean(unused, [...this.#names]) : "Give one that the flow has, or its path.",
    });
  }

  /** A step's own name counts before the endpoint that it may share with others. */
  #keyOf(node: StepNode, name: string): Key | undefined {
    const endpoint = "endpoint" in node && node.endpoint instanceof Endpoint ? node.endpoint : undefined;
    const label = detailOf(node);
    for (const key of [name, label]) if (typeof key === "string") this.#names.add(key);
    const isItsPlace = (key: Key) => key !== name && (key === label || (endpoint !== undefined && isAt(endpoint, key)));
    const matches = [...(this.#given.has(name) ? [name] : []), ...[...this.#given.keys()].filter(isItsPlace)];
    for (const key of matches) this.#used.add(key);
    const settings = matches.length > 0 &&
      endpoint && [pathOfEndpoint(endpoint.spec), optionsOfEndpoint(endpoint.spec)];
    for (const source of sourcesIn(settings)) if (source.kind === "param") this.#parameters.add(source.name);
    return matches[0];
  }
}

const isInDatabase = (node: StepNode) => node.kind === "source" && "database" in Object(node.endpoint?.spec);

const without = (options: object, names: readonly string[]) =>
  Object.fromEntries(Object.entries(options).filter(([name]) => !names.includes(name)));

function sourceOf(node: StepNode, given: unknown, refuse: Refuse): StepNode {
  const { columns, tables, outputs } = Object(
    node.kind === "script" ? node.definition : (node as NodeOf<"source">).endpoint.spec,
  );
  const asRows = (rowsGiven: unknown, declared: Columns) => rows(rowsGiven as never, declared);
  const several: (readonly [string, Columns])[] | undefined = tables
    ? pairsOf<{ columns: Columns }>(tables).map(([name, table]) => [name, table.columns])
    : outputs && pairsOf(outputs);
  const source = { ...node, kind: "source", reference: undefined, options: without(node.options, ["name"]) } as const;
  if (several === undefined) return { ...source, endpoint: asRows(given, columns) };
  const names = several.map(([name]) => name);
  if (!isRecord(given) || Object.keys(given as object).some((name) => !names.includes(name)))
    refuse("It has several outputs, so its rows go by their names.", `Write { ${showValue(names[0])}: rows }.`);
  const byName = new Map(Object.entries(given as object));
  const specs = several.map(
    ([name, declared]) => [name, asRows(byName.get(name) ?? [], declared).spec as RowsSpec] as const,
  );
  return { ...source, endpoint: new Endpoint({ kind: "rowTables", tables: specs }) };
}
