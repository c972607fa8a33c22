import { CallSite } from "../call-site.js";
import type { Columns, Named } from "../columns/columns.js";
import type { DeclaredType } from "../columns/declared-type.js";
import { Database } from "../endpoints/database.js";
import { Endpoint } from "../endpoints/endpoint.js";
import { placeholders, Sql } from "../endpoints/sql.js";
import { CompileError, misuse } from "../errors.js";
import { type Aggregation, group } from "../steps/aggregate.js";
import {
  branchPort,
  CHANGE_OUTPUTS,
  DIMENSION_OUTPUTS,
  type GivenOptions,
  type Link,
  type RowCallback,
  type StepArguments,
  type StepKind,
} from "../steps/nodes.js";
import type { Builder } from "../workflow/arguments.js";
import { Ref, WHOLE_NUMBER } from "../workflow/ref.js";
import { referenceTo, refuseIncremental } from "./references.js";
import { isRecord, namesIn, SIDE_OUTPUTS, stepNode } from "./step-node.js";

type Using = Readonly<Record<string, unknown>>;
type Combining =
  "lookup" | "join" | "mergeJoin" | "merge" | "unionAll" | "slowlyChangingDimension" | "fuzzyLookup" | "termLookup";
type Route = (rows: FlowBuilder) => unknown;

/** What the end of a chain and its middle have in common. */
abstract class Chain {
  readonly link: Link;
  protected readonly values: Using;

  constructor(link: Link, values: Using) {
    this.link = Object.freeze(link);
    this.values = values;
    Object.freeze(this);
  }

  named(name: string): this {
    if (typeof name !== "string" || name === "") throw misuse(this.named, "A step's name must be text.");
    return Reflect.construct(this.constructor, [{ ...this.link, name }, this.values]);
  }

  get errors(): FlowBuilder {
    return new FlowBuilder({ ...this.link, port: "errors" }, this.values);
  }
}

/** The untyped implementation of `Sink`. */
class SinkBuilder extends Chain {}

/** The untyped implementation of `Cache`. */
class CacheBuilder extends Chain {}

/** The untyped implementation of `Flow`. It only records calls; the compiler checks them. */
export class FlowBuilder extends Chain {
  static source(endpoint: Endpoint, options: GivenOptions | undefined, site: CallSite): FlowBuilder {
    return new FlowBuilder(addStep("source", { endpoint }, [], options, {}, site), {});
  }

  /** A script with no input. */
  static script(definition: unknown, given: GivenOptions | undefined, site: CallSite): unknown {
    const { using = {}, ...options } = given ?? {};
    return scriptOutputs(addStep("script", { definition }, [], options, using as Using, site), definition, options, {});
  }

  get noMatch(): FlowBuilder {
    return new FlowBuilder({ ...this.link, port: "noMatch" }, this.values);
  }

  get unselected(): FlowBuilder {
    return new FlowBuilder({ ...this.link, port: "unselected" }, this.values);
  }

  get count(): Ref | undefined {
    const { node } = this.link;
    return node.kind === "rowCount"
      ? new Ref({ kind: "result", owner: node, name: "count", type: WHOLE_NUMBER })
      : undefined;
  }

  using(values: Using): FlowBuilder {
    if (!isRecord(values) || values instanceof Ref) {
      throw misuse(this.using, "using() takes an object of named values.", "Write .using({ limit: 2000 }).");
    }
    return new FlowBuilder(this.link, Object.freeze({ ...this.values, ...values }));
  }

  derive(name: string, type: DeclaredType, callback: RowCallback, options?: GivenOptions): FlowBuilder {
    return this.append(this.derive, "derive", { name, type, callback }, options);
  }

  filter(callback: RowCallback, options?: GivenOptions): FlowBuilder {
    return this.append(this.filter, "filter", { callback }, options);
  }

  notNull(...columns: string[]): FlowBuilder {
    return this.append(this.notNull, "notNull", { columns });
  }

  select(...columns: string[]): FlowBuilder {
    return this.append(this.select, "select", { columns });
  }

  drop(...columns: string[]): FlowBuilder {
    return this.append(this.drop, "drop", { columns });
  }

  rename(names: Readonly<Record<string, string>>): FlowBuilder {
    if (!isRecord(names))
      throw misuse(this.rename, "rename() takes an object.", 'Write .rename({ oldName: "newName" }).');
    return this.append(this.rename, "rename", { names: { ...names } });
  }

  copyColumn(column: string, name: string): FlowBuilder {
    return this.append(this.copyColumn, "copyColumn", { column, name });
  }

  audit(values?: unknown): FlowBuilder {
    return this.append(this.audit, "audit", { values });
  }

  rowCount(): FlowBuilder {
    return this.append(this.rowCount, "rowCount", {});
  }

  viewer(): FlowBuilder {
    return this.append(this.viewer, "viewer", {});
  }

  rowNumber(name: string, options?: GivenOptions): FlowBuilder {
    return this.append(this.rowNumber, "rowNumber", { name }, options);
  }

  percentageSampling(percentage: unknown, options?: GivenOptions): FlowBuilder {
    return this.append(this.percentageSampling, "percentageSampling", { percentage }, options);
  }

  rowSampling(count: unknown, options?: GivenOptions): FlowBuilder {
    return this.append(this.rowSampling, "rowSampling", { count }, options);
  }

  lookup(reference: unknown, options: GivenOptions): FlowBuilder {
    if (reference instanceof CacheBuilder) return this.combine(this.lookup, "lookup", [reference.link], options);
    const link =
      reference instanceof Endpoint
        ? referenceTo(reference, options, new CallSite(this.lookup))
        : rowsOf(reference, this.lookup);
    return this.combine(this.lookup, "lookup", [link], options);
  }

  cache(options: GivenOptions): CacheBuilder {
    return new CacheBuilder(this.append(this.cache, "cache", {}, options).link, {});
  }

  join(right: unknown, options: GivenOptions): FlowBuilder {
    return this.combine(this.join, "join", [rowsOf(right, this.join)], options);
  }

  mergeJoin(right: unknown, options: GivenOptions): FlowBuilder {
    return this.combine(this.mergeJoin, "mergeJoin", [rowsOf(right, this.mergeJoin)], options);
  }

  merge(others: unknown, options: GivenOptions): FlowBuilder {
    return this.combine(
      this.merge,
      "merge",
      [others].flat().map((other) => linkOf(other, this.merge)),
      options,
    );
  }

  multicast(...branches: unknown[]): FlowBuilder | FlowBuilder[] {
    const [count] = branches;
    const isCount = branches.length === 1 && Number.isInteger(count) && (count as number) > 0;
    if (!isCount && !branches.every((branch) => typeof branch === "function")) {
      const example = "Write .multicast(2), or .multicast((rows) => rows.to(destination)).";
      throw misuse(this.multicast, "multicast() takes a number of outputs, or functions.", example);
    }
    const flow = this.append(this.multicast, "multicast", {});
    if (isCount) return Array.from({ length: count as number }, () => flow);
    for (const branch of branches) attach(flow, branch as Route, "multicast");
    return flow;
  }

  conditionalSplit(cases: Named<RowCallback>, options?: GivenOptions): Record<string, FlowBuilder> {
    const { link } = this.append(this.conditionalSplit, "conditionalSplit", { cases }, options);
    if (!isRecord(cases) && !(Array.isArray(cases) && cases.every(Array.isArray))) {
      const example = "Write .conditionalSplit({ large: (row) => row.quantity > 9 }).";
      throw misuse(this.conditionalSplit, "conditionalSplit() takes named cases.", example);
    }
    return branchesOf(link, [...namesIn(cases), "otherwise"], options, this.values);
  }

  unionAll(...others: unknown[]): FlowBuilder {
    const hasOptions = others.length === 2 && Object.getPrototypeOf(others[1] ?? 0) === Object.prototype;
    const inputs = (hasOptions ? others.slice(0, 1) : others).map((flow) => linkOf(flow, this.unionAll));
    return this.combine(this.unionAll, "unionAll", inputs, hasOptions ? (others[1] as GivenOptions) : {});
  }

  aggregate(
    by: string | string[],
    columns: (functions: typeof group) => Named<Aggregation>,
    options?: GivenOptions,
  ): FlowBuilder {
    if (typeof columns !== "function") {
      const example = 'Write .aggregate(["store"], (group) => ({ orders: group.count() })).';
      throw misuse(this.aggregate, "aggregate() takes the columns to group by, then a function.", example);
    }
    return this.append(this.aggregate, "aggregate", { by, aggregations: columns(group) }, options);
  }

  sort(keys: unknown, options?: GivenOptions): FlowBuilder {
    if (typeof options === "string" || "column" in Object(options)) {
      throw misuse(
        this.sort,
        "sort() takes its keys as one list.",
        'Write .sort(["a", { column: "b", direction: "desc" }]).',
      );
    }
    return this.append(this.sort, "sort", { keys }, options);
  }

  distinct(keys?: unknown, options?: GivenOptions): FlowBuilder {
    if (typeof options === "string")
      throw misuse(this.distinct, "distinct() takes its keys as one list.", 'Write .distinct(["a", "b"]).');
    if (isRecord(keys)) return this.append(this.distinct, "distinct", { keys: undefined }, keys);
    return this.append(this.distinct, "distinct", { keys }, options);
  }

  pivot(column: string, values: unknown, options?: GivenOptions): FlowBuilder {
    return this.append(this.pivot, "pivot", { column, values }, options);
  }

  unpivot(column: string, values: unknown, options?: GivenOptions): FlowBuilder {
    return this.append(this.unpivot, "unpivot", { column, values }, options);
  }

  script(first: unknown, second?: unknown, third?: GivenOptions): unknown {
    if (!hasRowHook(first))
      return this.append(this.script, "script", { columns: (first ?? null) as Columns, definition: second }, third);
    const options = second as GivenOptions | undefined;
    return scriptOutputs(
      this.append(this.script, "script", { definition: first }, options).link,
      first,
      options,
      this.values,
    );
  }

  convert(column: string, type: DeclaredType, options?: GivenOptions): FlowBuilder {
    return this.append(this.convert, "convert", { column, type }, options);
  }

  characterMap(column: string, operations: string | string[], options?: GivenOptions): FlowBuilder {
    return this.append(this.characterMap, "characterMap", { column, operations }, options);
  }

  importColumn(name: string, type: DeclaredType, options?: GivenOptions): FlowBuilder {
    return this.append(this.importColumn, "importColumn", { name, type }, options);
  }

  exportColumn(column: string, options?: GivenOptions): FlowBuilder {
    return this.append(this.exportColumn, "exportColumn", { column }, options);
  }

  arquero(callback: RowCallback, columns: Columns, options?: GivenOptions): FlowBuilder {
    return this.append(this.arquero, "arquero", { callback, columns }, options);
  }

  fuzzyLookup(reference: unknown, options: GivenOptions): FlowBuilder {
    return this.combine(this.fuzzyLookup, "fuzzyLookup", [allRowsOf(reference, this.fuzzyLookup)], options);
  }

  fuzzyGrouping(options: GivenOptions): FlowBuilder {
    return this.append(this.fuzzyGrouping, "fuzzyGrouping", {}, options);
  }

  predict(model: unknown, options?: GivenOptions): FlowBuilder {
    return this.append(this.predict, "predict", { model }, options);
  }

  termExtraction(column: string, options?: GivenOptions): FlowBuilder {
    const [builder, exclude] = [this.termExtraction, options?.exclude];
    const others = exclude instanceof Endpoint || exclude instanceof FlowBuilder ? [allRowsOf(exclude, builder)] : [];
    return this.append(builder, "termExtraction", { column }, options, others);
  }

  termLookup(reference: unknown, options: GivenOptions): FlowBuilder {
    return this.combine(this.termLookup, "termLookup", [allRowsOf(reference, this.termLookup)], options);
  }

  sqlCommand(database: unknown, write: unknown, options?: GivenOptions): FlowBuilder {
    const statement = typeof write === "function" ? write(placeholders("column"), placeholders("output")) : undefined;
    if (!(database instanceof Database && statement instanceof Sql)) {
      const example = `Write .sqlCommand(db, (row) => sql\`delete from orders where id = \${row.id}\`).`;
      throw misuse(this.sqlCommand, "sqlCommand() takes a database, then a function that returns SQL.", example);
    }
    return this.append(this.sqlCommand, "sqlCommand", { database: database.spec, statement }, options);
  }

  slowlyChangingDimension(dimension: unknown, options: GivenOptions): Record<string, FlowBuilder> {
    const builder = this.slowlyChangingDimension;
    const { link } = this.combine(builder, "slowlyChangingDimension", [allRowsOf(dimension, builder)], options);
    return branchesOf(link, DIMENSION_OUTPUTS, options, this.values);
  }

  splitChanges(options?: GivenOptions): Record<string, FlowBuilder> {
    const { link } = this.append(this.splitChanges, "splitChanges", {}, options);
    return branchesOf(link, CHANGE_OUTPUTS, options, this.values);
  }

  to(endpoint: Endpoint, options?: GivenOptions): SinkBuilder {
    return new SinkBuilder(this.append(this.to, "destination", { endpoint }, options).link, this.values);
  }

  discard(): SinkBuilder {
    return new SinkBuilder(this.append(this.discard, "discard", {}).link, this.values);
  }

  private append<Kind extends StepKind>(
    builder: Builder,
    kind: Kind,
    args: StepArguments[Kind],
    options?: GivenOptions,
    others: readonly Link[] = [],
  ) {
    const link = addStep(kind, args, [this.link, ...others], options, this.values, new CallSite(builder));
    return new FlowBuilder(link, this.values);
  }

  private combine(builder: Builder, kind: Combining, others: readonly Link[], options: GivenOptions): FlowBuilder {
    return this.append(builder, kind, {}, options, others);
  }
}

/** A flow, or an endpoint to read as one. */
function rowsOf(given: unknown, builder: Builder): Link {
  if (given instanceof FlowBuilder) return given.link;
  if (given instanceof Endpoint) return FlowBuilder.source(given, {}, new CallSite(builder)).link;
  const example = `Write .${builder.name}(csv("customers.csv", columns), { on: "customer_id" }).`;
  throw misuse(builder, `${builder.name}() takes a source or a flow as its reference.`, example);
}

/** Like `rowsOf`, for a step that takes the lack of a row to mean something. */
function allRowsOf(given: unknown, builder: Builder): Link {
  if (given instanceof Endpoint) refuseIncremental(given, new CallSite(builder));
  return rowsOf(given, builder);
}

/** A flow for each name, and `errors`. */
export function branchesOf(link: Link, names: readonly string[], options: GivenOptions | undefined, using: Using) {
  const name = nameIn(options);
  const output = (port: string) => new FlowBuilder({ ...link, port, name }, using);
  return Object.fromEntries([
    ...names.map((branch) => [branch, output(branchPort(branch))]),
    ["errors", output("errors")],
  ]);
}

const nameIn = (options: GivenOptions | undefined) => (typeof options?.name === "string" ? options.name : undefined);

const hasRowHook = (given: unknown) => typeof (given as GivenOptions | undefined)?.row === "function";

function scriptOutputs(link: Link, definition: unknown, options: GivenOptions | undefined, using: Using): unknown {
  const { columns, outputs } = Object(definition);
  if (outputs !== undefined) return branchesOf(link, namesIn(outputs), options, using);
  const named = { ...link, name: nameIn(options) };
  return columns === undefined && link.node.inputs.length > 0
    ? new SinkBuilder(named, using)
    : new FlowBuilder(named, using);
}

/** Makes a step, and hangs on it whatever its options route its side outputs to. */
function addStep<Kind extends StepKind>(...parts: Parameters<typeof stepNode<Kind>>): Link {
  const [, , , options, using] = parts;
  const node = stepNode(...parts);
  for (const [option, port] of Object.entries(SIDE_OUTPUTS)) {
    const route = options?.[option];
    if (typeof route === "function") attach(new FlowBuilder({ node, port }, using), route as Route, option);
  }
  return { node, port: "main" };
}

/** Hangs on a step the destinations that a function sends one of its outputs to. */
function attach(rows: FlowBuilder, route: Route, option: string): void {
  const { attached, site } = rows.link.node;
  const sinks = [route(rows)].flat();
  if (!sinks.every((sink) => sink instanceof SinkBuilder)) {
    const reason = `The function given as ${option} must return where the rows go.`;
    const hint = "Write (rows) => rows.to(destination), or (rows) => rows.discard().";
    throw new CompileError({ code: "invalid_argument", reason, hint, location: site.location });
  }
  (attached as Link[]).push(...sinks.map(({ link }) => link));
}

export function linkOf(flow: unknown, builder: Builder): Link {
  if (flow instanceof FlowBuilder) return flow.link;
  const hint = flow instanceof SinkBuilder ? "Give the flow before its .to()." : "Start one with source(...).";
  throw misuse(
    builder,
    "This call needs a flow.",
    flow instanceof CacheBuilder ? "Give the flow before its .cache()." : hint,
  );
}

export function linksOfSinks(sinks: readonly unknown[], builder: Builder): Link[] {
  return sinks.map((sink) => {
    if (sink instanceof SinkBuilder) return sink.link;
    throw misuse(builder, "A chain has no destination.", "End it with .to(destination) or .discard().");
  });
}
