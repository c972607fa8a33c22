// Builds packages as the designer saves them. Formats 2 and 3 keep settings in Property elements and lists bare.
import { createHash } from "node:crypto";

export interface Element {
  tag: string;
  attributes: Record<string, unknown>;
  children: (Element | string)[];
}

export const element = (tag, attributes = {}, ...children): Element => ({
  tag,
  attributes,
  children: children.flat().filter((child) => child !== undefined),
});

const escaped = (text) => String(text).replace(/[&<>"\r\n\t]/g, (character) => `&#${character.charCodeAt(0)};`);

function xmlOf({ tag, attributes, children }: Element): string {
  const settings = Object.entries(attributes)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => ` ${name}="${escaped(value === true ? "True" : value === false ? "False" : value)}"`);
  const contents = children.map((child) => (typeof child === "string" ? escaped(child) : xmlOf(child)));
  return `<${tag}${settings.join("")}>${contents.join("")}</${tag}>`;
}

export const fileOf = (root: Element) => `\ufeff<?xml version="1.0"?>\n${xmlOf(root)}`;

export const prefixed = (prefix, attributes) =>
  Object.fromEntries(Object.entries(attributes).map(([name, value]) => [`${prefix}:${name}`, value]));

/** The id of whatever has this name. */
export const idOf = (name) =>
  createHash("md5")
    .update(name)
    .digest("hex")
    .toUpperCase()
    .replace(/(.{8})(.{4})(.{4})(.{4})(.{12})/, "{$1-$2-$3-$4-$5}");

const NAMESPACE = { "xmlns:DTS": "www.microsoft.com/SqlServer/Dts" };
const VARIANTS = { string: 8, number: 3, boolean: 11, bigint: 20, object: 13 };
const savedText = (value) => (typeof value === "boolean" ? (value ? "-1" : "0") : String(value ?? ""));
const property = (name, value, more = {}) => element("DTS:Property", { "DTS:Name": name, ...more }, savedText(value));

class Writer {
  readonly format: number;
  readonly isOld: boolean;

  constructor(format) {
    this.format = format;
    this.isOld = format < 6;
  }

  object(tag, settings, ...children) {
    const given = Object.entries(settings).filter(([, value]) => value !== undefined);
    if (!this.isOld) return element(`DTS:${tag}`, prefixed("DTS", settings), ...children);
    const properties = given.filter(([name]) => name !== "refId").map(([name, value]) => property(name, value));
    return element(`DTS:${tag}`, {}, properties, ...children);
  }

  list(tag, items) {
    return this.isOld || items.length === 0 ? items : [element(`DTS:${tag}s`, {}, items)];
  }

  expressions(byProperty = {}) {
    return Object.entries(byProperty).map(([name, text]) =>
      element("DTS:PropertyExpression", { "DTS:Name": name }, text),
    );
  }

  connection({ name, kind, expressions, tag = "ConnectionManager", inner = [], ...settings }) {
    return this.object(
      "ConnectionManager",
      { refId: `Package.ConnectionManagers[${name}]`, CreationName: kind, DTSID: idOf(name), ObjectName: name },
      this.expressions(expressions),
      element(
        "DTS:ObjectData",
        {},
        tag === "SmtpConnectionManager" ? element(tag, settings) : this.object(tag, settings, inner),
      ),
    );
  }

  /** Its value is the saved one, null for an Object, or `{ value, expression, type }`. */
  variable([qualified, given]) {
    const [name, namespace = "User"] = qualified.split("::").reverse();
    const {
      value,
      expression,
      type = VARIANTS[typeof value],
      ...more
    } = given?.constructor === Object ? given : { value: given };
    const computed = expression && { EvaluateAsExpression: true, Expression: expression };
    return this.object(
      "Variable",
      { DTSID: idOf(qualified), ...computed, Namespace: namespace, ObjectName: name, ...more },
      element("DTS:VariableValue", { "DTS:DataType": type }, savedText(value)),
    );
  }

  parameter([name, given]) {
    const { value, ...more } = typeof given === "object" ? given : { value: given };
    const DataType = VARIANTS[typeof value];
    return this.object(
      "PackageParameter",
      { DataType, DTSID: idOf(`$${name}`), ObjectName: name, ...more },
      property("ParameterValue", value, { "DTS:DataType": DataType, Sensitive: more.Sensitive && 1 }),
    );
  }

  link([from, to, settings], path) {
    const own = { DTSID: idOf(from + to), LogicalAnd: true, ObjectName: "Constraint", ...settings };
    if (!this.isOld)
      return this.object("PrecedenceConstraint", {
        From: `${path}\\${from}`,
        To: `${path}\\${to}`,
        ...own,
        LogicalAnd: own.LogicalAnd || undefined,
      });
    const end = (name, isFrom) =>
      element("DTS:Executable", { IDREF: idOf(`${path}\\${name}`), "DTS:IsFrom": savedText(isFrom) });
    return this.object("PrecedenceConstraint", { Value: 0, EvalOp: 2, ...own }, end(from, true), end(to, false));
  }

  enumerator({ kind, data, expressions }, mapped) {
    const mappings = Object.entries(mapped).map(([VariableName, ValueIndex]) =>
      this.object("ForEachVariableMapping", { ValueIndex, VariableName }),
    );
    const CreationName = this.format === 8 ? `Microsoft.${kind}` : `DTS.${kind}.${this.format}`;
    const objectData = element("DTS:ObjectData", {}, data);
    return [
      this.object("ForEachEnumerator", { CreationName }, this.expressions(expressions), objectData),
      ...this.list("ForEachVariableMapping", mappings),
    ];
  }

  /** `steps` run one after another. `tasks` have only the `links` that are given, as `[from, to, settings]`. */
  executable(task, path, tag = "Executable", before = []) {
    const { name, kind, data, expressions, variables = {}, handlers = {}, enumerator, mapped = {}, ...rest } = task;
    const { steps = [], tasks = [], links = [], ...settings } = rest;
    const chained = steps.slice(1).map((step, place) => [steps[place].name, step.name]);
    const isNamedShortly = this.format === 8 || /[:.]/.test(kind);
    const long = `Microsoft.SqlServer.Dts.Tasks.${kind}.${kind}, Microsoft.SqlServer.${kind}, Version=10.0.0.0`;
    const type = kind && (isNamedShortly ? kind.replace(/^\w+$/, "Microsoft.$&") : long);
    const saved = this.object(
      tag,
      { refId: path, CreationName: type, DTSID: idOf(path), ObjectName: name, ...settings },
      before,
      this.list(
        "Variable",
        Object.entries(variables).map((entry) => this.variable(entry)),
      ),
      this.expressions(expressions),
      enumerator && this.enumerator(enumerator, mapped),
      this.list(
        "Executable",
        [...steps, ...tasks].map((inner) => this.executable(inner, `${path}\\${inner.name}`)),
      ),
      this.list(
        "PrecedenceConstraint",
        [...chained, ...links].map((link) => this.link(link, path)),
      ),
      this.list(
        "EventHandler",
        Object.entries(handlers).map(([EventName, handler]) =>
          this.executable({ ...handler, EventName }, `${path}.EventHandlers[${EventName}]`, "EventHandler"),
        ),
      ),
      data && element("DTS:ObjectData", {}, data),
    );
    saved.attributes["DTS:ExecutableType"] = type;
    return saved;
  }
}

/** @param annotations Their texts, by the path of the container that they are drawn in. */
export function packageTree({
  format = 8,
  connections = [],
  parameters = {},
  configurations = [],
  annotations = {},
  ...rest
}) {
  const writer = new Writer(format);
  const EnableConfig = configurations.length > 0 || undefined;
  const own = { name: "Package", kind: format === 8 ? "Package" : "SSIS.Package.2", LocaleID: 1033, EnableConfig };
  const root = writer.executable({ ...own, ...rest }, "Package", "Executable", [
    property("PackageFormatVersion", format),
    ...writer.list(
      "ConnectionManager",
      connections.map((each) => writer.connection(each)),
    ),
    ...writer.list(
      "Configuration",
      configurations.map((each) => writer.object("Configuration", each)),
    ),
    ...writer.list(
      "PackageParameter",
      Object.entries(parameters).map((entry) => writer.parameter(entry)),
    ),
  ]);
  const notes = Object.entries(annotations).map(([ParentId, Text]) => element("AnnotationLayout", { Text, ParentId }));
  if (!writer.isOld) root.children.push(element("DTS:DesignTimeProperties", {}, xmlOf(element("Objects", {}, notes))));
  Object.assign(root.attributes, NAMESPACE);
  return root;
}

export const packageOf = (settings) => fileOf(packageTree(settings));

export const conmgrOf = (connection) => fileOf(new Writer(8).connection(connection));

export function paramsOf(parameters) {
  const codes = { string: 18, number: 9, boolean: 3 };
  const setting = ([name, value]) => element("SSIS:Property", { "SSIS:Name": name }, String(value));
  const saved = Object.entries(parameters).map(([name, Value]) => {
    const settings = { ID: idOf(name), Required: 0, Sensitive: 0, Value, DataType: codes[typeof Value] };
    const properties = element("SSIS:Properties", {}, Object.entries(settings).map(setting));
    return element("SSIS:Parameter", { "SSIS:Name": name }, properties);
  });
  return fileOf(element("SSIS:Parameters", {}, saved));
}

export function dtsConfigOf(values) {
  const entries = Object.entries(values).map(([Path, value]) =>
    element("Configuration", { ConfiguredType: "Property", Path }, element("ConfiguredValue", {}, value)),
  );
  return fileOf(element("DTSConfiguration", {}, entries));
}
