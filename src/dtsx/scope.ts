import { DEFAULT_LOCALE } from "../../runtime/conversions/locale.js";
import { unmapped } from "./findings.js";
import { Xml } from "./read/xml.js";
import type { Unit } from "./unit.js";
import { formulaOf } from "./values/formula.js";
import { literalOf } from "./values/literals.js";
import { localeOf } from "./values/locales.js";
import { splitAtSecrets } from "./values/secrets.js";
import { systemVariable } from "./values/system-variables.js";
import { isText, type Readable, type SsisType, TEXT, typeCode } from "./values/types.js";
import { Variable } from "./values/variable.js";
import { type Code, call, js, template, type Value } from "./write/code.js";

/** The other modules of a project, as a task reaches them. */
interface Neighbours {
  /** Where the project's connections are declared. */
  readonly connections: Scope;
  /** The package that a task runs. */
  child(path: string, caller: Scope): Scope;
}

/** What all the scopes of one unit share. */
interface Surroundings {
  readonly neighbours: Neighbours;
  /** The task that the package was first found to be run by. */
  readonly caller: Scope | undefined;
  /** The parameters that take the values of the parent package's variables, with those variables' names. */
  readonly fromParent: Map<Variable, string>;
}

/** A package, a container, a task or a handler, with what it can see and inherits. */
export class Scope {
  readonly unit: Unit;
  readonly surroundings: Surroundings;
  readonly element: Xml;
  readonly parent: Scope | undefined;
  readonly variables: readonly Variable[];
  /** Its tasks and handlers, once they are converted. */
  readonly inner = new Map<Xml, Scope>();
  /** The package that it runs. */
  child: Scope | undefined;

  private constructor(unit: Unit, surroundings: Surroundings, element: Xml, parent?: Scope) {
    this.unit = unit;
    this.surroundings = surroundings;
    this.element = element;
    this.parent = parent;
    this.variables = [
      ...element.all("Variable").map((own) => new Variable(own, own.get("Namespace") ?? "User", this)),
      ...element.all("PackageParameter").map((own) => new Variable(own, "$Package", this)),
      ...element.all("Parameter").map((own) => new Variable(own, "$Project", this)),
    ].filter(({ namespace }) => namespace !== "System");
  }

  /** A unit's outermost. @param around The scope of the project's parameters. */
  static ofUnit(unit: Unit, neighbours: Neighbours, around?: Scope, caller?: Scope): Scope {
    return new Scope(unit, { neighbours, caller, fromParent: new Map() }, unit.root, around);
  }

  /** That of one of its tasks or handlers. */
  of(element: Xml): Scope {
    return new Scope(this.unit, this.surroundings, element, this);
  }

  /** From the package down to this, without the project. */
  get lineage(): Scope[] {
    return this.parent?.unit === this.unit ? [...this.parent.lineage, this] : [this];
  }

  get name(): string {
    return this.element.get("EventName") ?? (this.element.name.trim() || "Unnamed");
  }

  get path(): string {
    return (
      this.lineage
        .slice(1)
        .map(({ name }) => name)
        .join("/") || "package"
    );
  }

  /** The same in each conversion of its package. */
  get key(): string {
    return JSON.stringify([this.unit.project.source.origin, this.unit.module.name, this.path]);
  }

  get isDisabled(): boolean {
    return this.lineage.some(({ element }) => isAlwaysDisabled(element));
  }

  /** In a handler: the task that has it. */
  get handled(): Scope | undefined {
    return this.lineage.findLast(({ element }) => element.tag === "EventHandler")?.parent;
  }

  /** Whether a handler around it hears each task start or end. */
  get isWatched(): boolean {
    const watches = (handler: Xml) =>
      /^On(Pre|Post)Execute$/.test(handler.get("EventName") ?? "") && handler.all("Executable").length > 0;
    const isOwnWatched = this.lineage.some(({ element }) => element.all("EventHandler").some(watches));
    return isOwnWatched || this.surroundings.caller?.isWatched === true;
  }

  /** A task that the package does not have, and that its handlers must not hear. */
  added(task: Code): Code {
    return this.isWatched ? js`${task}.unannounced()` : task;
  }

  /** One of SSIS's tasks that takes several here. */
  asOneTask(parts: readonly Code[]): Code {
    return call(
      "sequence",
      this.name,
      parts.map((part) => this.added(part)),
    );
  }

  /** @param ids Locales that come before its own, if they are set. */
  locale(...ids: number[]): string {
    const id = [...ids, ...this.lineage.reverse().map(({ element }) => element.number("LocaleID"))].find(
      (given) => given > 0,
    );
    const locale = id === undefined ? DEFAULT_LOCALE : localeOf(id);
    if (locale === undefined)
      this.unit.findings.warn("package", `The locale ${id} is not known, so ${DEFAULT_LOCALE} is used.`);
    return locale ?? DEFAULT_LOCALE;
  }

  /** By its name, with or without a namespace, or by its id. The nearest wins. */
  find(reference: string): Variable | undefined {
    const [name, namespace] = reference.trim().split("::").reverse();
    const isWanted = (variable: Variable) =>
      (variable.element.name === name && (namespace ?? variable.namespace) === variable.namespace) ||
      isSameId(variable.element.get("DTSID") ?? variable.element.get("ID") ?? "", name);
    return this.variables.find(isWanted) ?? this.parent?.find(reference);
  }

  /** A child can read the variables of the package that runs it. Here they become its parameters. */
  inherited(reference: string): Variable | undefined {
    const { caller, fromParent } = this.surroundings;
    const known = [...fromParent].find(([, name]) => name === reference)?.[0];
    const theirs = known ? undefined : (caller?.find(reference) ?? caller?.inherited(reference));
    if (theirs === undefined || theirs.type === undefined) return known;
    const copy = new Xml("Variable", new Map([["ObjectName", theirs.element.name]]));
    const { type, isSecret } = theirs;
    const variable = Object.assign(new Variable(copy, "$Package", this.lineage[0]), { type, isSecret, from: "parent" });
    fromParent.set(variable, reference);
    return variable;
  }

  variable(reference: string): Variable {
    return this.find(reference) ?? this.inherited(reference) ?? this.#refuse(reference);
  }

  read(reference: string, isSecret = false): Readable {
    const isKnown = (this.find(reference) ?? this.inherited(reference)) !== undefined;
    if (!isKnown && /^System::|^\w+$/.test(reference)) return systemVariable(reference.replace("System::", ""), this);
    const variable = this.variable(reference);
    if (isSecret) variable.conceal();
    return variable.readIn(this);
  }

  /** A task's or a connection's property, if an expression sets it. */
  expressionFor(property: string, type = TEXT, owner = this.element): Code | undefined {
    const expression = owner.expression(property);
    expression?.passOver(property);
    if (!expression?.text.trim()) return undefined;
    const isSecret = /password/i.test(property);
    const alone = /^\s*@\[([^\]]*)\]\s*$/.exec(expression.text);
    const variable = alone && this.read(alone[1], isSecret);
    if (variable && variable.type.name === type.name) return variable.code;
    return call("computed", typeCode(type), ...formulaOf(expression.text, this, { result: type, isSecret }).args);
  }

  /** A property's expression, or else what a configuration gave it, or else its saved value. */
  setting(property: string, saved: string | undefined, type: SsisType = TEXT, owner = this.element): Value {
    owner.passOver(property);
    const value = owner.assigned.get(property) ?? saved;
    const computed = this.expressionFor(property, type, owner);
    if (computed || value === undefined) return computed;
    return isText(type) ? this.text(value) : literalOf(value, type, `Its ${property}`);
  }

  /** A path becomes a parameter, unless an expression gives it. */
  pathSetting(property: string, saved: string | undefined, parameter: string, owner = this.element): Code {
    const value = this.setting(property, saved ?? "", TEXT, owner);
    return typeof value === "string" ? this.unit.parameter(parameter, value || undefined) : (value as Code);
  }

  /** Text, with a parameter in place of each secret. */
  text(saved: string): string | Code {
    const pieces = splitAtSecrets(saved);
    return pieces.length === 1
      ? saved
      : template(
          "text",
          pieces.map((piece, place) => (place % 2 === 0 ? piece : this.secret(piece))),
        );
  }

  secret(value: string): Code {
    const { unit } = this;
    const name = unit.secretName(unit.parameterName(`${this.name} secret`), value);
    return unit.module.define("values", name, "secret", unit.secret(name, value, TEXT));
  }

  #refuse(reference: string): never {
    const hint = reference.startsWith("$Project") ? " Put Project.params beside the package." : "";
    return unmapped(`There is no variable ${reference}.${hint}`);
  }
}

export const isAlwaysDisabled = (element: Xml): boolean =>
  element.flag("Disable", element.flag("Disabled")) && !element.expression("Disable")?.text.trim();

/** A source's parameter names a package's by its id with the second group of digits inverted. */
const isSameId = (one: string, other: string) =>
  one.startsWith("{") && one.replace(/-\w+/, "").toLowerCase() === other.replace(/-\w+/, "").toLowerCase();
