import { Connection } from "../connection.js";
import { unmapped } from "../findings.js";
import type { Xml } from "../read/xml.js";
import type { Scope } from "../scope.js";
import { INTEGER, TEXT, typeOfColumn } from "../values/types.js";
import type { Code, Value } from "../write/code.js";
import { type Column, lineageOf, type Stream } from "./stream.js";

export type Disposition = "fail" | "redirect" | "ignore";

/** What all the components of one data flow share. */
export interface Pipeline {
  readonly scope: Scope;
  /** The outputs that a path leaves. */
  readonly connected: ReadonlySet<Xml>;
  /** The lineages that some input uses. */
  readonly used: ReadonlySet<string>;
  /** What SSIS calls each column, by its lineage. */
  readonly savedNames: ReadonlyMap<string, string>;
  readonly components: readonly Xml[];
}

export function dispositionOf(holder: Xml, of: "error" | "truncation"): Disposition {
  const saved = holder.get(`${of}RowDisposition`);
  return saved === "RedirectRow" ? "redirect" : saved === "IgnoreFailure" ? "ignore" : "fail";
}

export const ON_ERROR = { fail: undefined, redirect: "redirect", ignore: "null" } as const;

export const lineageIn = (column: Xml): string => column.get("lineageId") ?? column.id;

/** Whether the output's rows are its input's, with their columns. */
export const isSynchronous = (output: Xml): boolean => (output.get("synchronousInputId") ?? "0") !== "0";

export const dispositionsOf = (column: Xml) => [dispositionOf(column, "error"), dispositionOf(column, "truncation")];

/** A property that names a column. Its name ends with ID in some components and versions, and with Id in others. */
export const idIn = (column: Xml, stem: string): string =>
  lineageOf(column.get(`${stem}ID`) ?? column.get(`${stem}Id`));

/** An output's column as the flow has it. */
export function columnOf(saved: Xml, name = saved.name): [string, Column] {
  const column = {
    name,
    type: typeOfColumn(saved),
    sortKey: saved.number("sortKeyPosition"),
    comparisonFlags: saved.number("comparisonFlags"),
  };
  return [lineageIn(saved), column];
}

/** A component that is being converted: what comes into it, and what it makes. */
export class Part {
  readonly element: Xml;
  readonly pipeline: Pipeline;
  /** Those that a path reaches. */
  readonly inputs: readonly { readonly port: Xml; readonly stream: Stream }[];
  readonly streams = new Map<Xml, Stream>();
  /** Where its rows end. */
  readonly sinks: Code[] = [];
  /** Tasks to run once the flow has. */
  readonly afterwards: Code[] = [];

  constructor(element: Xml, pipeline: Pipeline, inputs: Part["inputs"]) {
    this.element = element;
    this.pipeline = pipeline;
    this.inputs = inputs;
  }

  get scope(): Scope {
    return this.pipeline.scope;
  }

  get name(): string {
    return this.element.name.trim() || "Unnamed";
  }

  get port(): Xml {
    return (this.inputs[0] ?? unmapped("No path leads to it.")).port;
  }

  get input(): Stream {
    return (this.inputs[0] ?? unmapped("No path leads to it.")).stream;
  }

  get inputColumns(): Xml[] {
    return this.port.all("inputColumn");
  }

  /** All but the error outputs. */
  get outputs(): Xml[] {
    return this.element.all("output").filter((output) => !output.flag("isErrorOut"));
  }

  get output(): Xml {
    return this.outputs[0] ?? unmapped("It has no output.");
  }

  get outputColumns(): Xml[] {
    return this.output.all("outputColumn");
  }

  get errorOutput(): Xml | undefined {
    return this.element.all("output").find((output) => output.flag("isErrorOut"));
  }

  get connection(): Connection {
    const [saved] = this.element.all("connection");
    return new Connection(saved?.get("connectionManagerRefId") ?? saved?.get("connectionManagerID"), this.scope);
  }

  get locale(): string {
    return this.scope.locale(this.element.number("localeId"));
  }

  /** The column that an input column stands for. */
  source(inputColumn: Xml, stream = this.input): Column {
    return stream.byLineage(inputColumn.get("lineageId"));
  }

  /** The file's or the table's column that one is mapped to. */
  externalOf(column: Xml, port: Xml): Xml | undefined {
    return port.all("externalMetadataColumn").find(({ id }) => id === column.get("externalMetadataColumnId"));
  }

  /** The name by which its task's expressions and configurations set one of its properties. */
  #keyOf(property: string): string {
    return `[${this.element.name}].[${property}]`;
  }

  /** A property's text as it is saved, or a Ref if an expression gives it. */
  text(property: string): string | Code {
    const key = this.#keyOf(property);
    const saved = this.scope.element.get(key) ?? this.element.get(property) ?? "";
    this.element.passOver(property);
    return this.scope.expressionFor(key) ?? saved;
  }

  count(property: string): Value {
    return this.scope.setting(this.#keyOf(property), this.element.get(property) ?? "0", INTEGER);
  }

  path(property: string): Code {
    return this.scope.pathSetting(
      this.#keyOf(property),
      this.element.get(property),
      this.scope.unit.parameterName(this.name),
    );
  }

  /** The text of the variable that a property names. */
  variableText(property: string): Code {
    const { code, type } = this.scope.read(this.element.get(property) ?? "");
    return type.name === TEXT.name ? code : unmapped(`Its ${property} is not a String variable.`);
  }

  /** For a component that a person must finish anyway. */
  passOverAll(): void {
    this.element.passOver(...this.element.descendants("property").map(({ name }) => name));
  }

  note(message: string): void {
    this.scope.unit.findings.note(`${this.scope.path}/${this.name}`, message);
  }

  isConnected(output: Xml | undefined): output is Xml {
    return output !== undefined && this.pipeline.connected.has(output);
  }

  /** Gives the stream a name, so that it can be used twice. */
  hold(stream: Stream, name = this.name): Stream {
    return stream.isHeld ? stream : stream.heldIn(this.define(name, "rows", stream.code));
  }

  /** Declares something that its flow uses. */
  define(name: string, noun: string, value: Code): Code {
    return this.scope.unit.module.define("tasks", name, noun, value);
  }

  /** As in SSIS, the rows of an output that no path leaves are thrown away. */
  give(output: Xml | undefined, stream: Stream): void {
    if (this.isConnected(output)) this.streams.set(output, stream);
    else this.discard(stream);
  }

  discard(stream: Stream): void {
    this.sinks.push(this.hold(stream).step("discard").code);
  }

  /** Ends a stream at a destination. */
  end(stream: Stream, destination: Code, options?: Value): Stream {
    const held = this.hold(stream.step("to", destination, options).named(this.name));
    this.sinks.push(held.code);
    return held;
  }
}
