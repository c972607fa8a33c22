import { unmapped } from "../findings.js";
import type { Xml } from "../read/xml.js";
import type { Declared, Unit } from "../unit.js";
import { type Code, call, js, member } from "../write/code.js";
import { type FormulaScope, formulaOf } from "./formula.js";
import { type Literal, literalOf } from "./literals.js";
import { hasSecret, isEncrypted, isTrivial, SECRET_NAME } from "./secrets.js";
import {
  columnCode,
  type Field,
  isText,
  type Readable,
  type SsisType,
  TEXT,
  typeCode,
  typeOfVariable,
} from "./types.js";

/** Where a variable is declared or used. */
interface VariableScope extends FormulaScope {
  readonly unit: Unit;
  readonly name: string;
  readonly lineage: readonly VariableScope[];
}

/**
 * A variable or a parameter of a package or a project. What it becomes is known only once all its uses are: a variable
 * if something sets it, a recordset if it is an Object, and otherwise a parameter.
 */
export class Variable {
  readonly namespace: string;
  readonly element: Xml;
  /** Undefined for an Object. */
  readonly type: SsisType | undefined;
  /** An Object's columns. */
  readonly fields: Field[] = [];
  isSecret: boolean;
  /** Set if a configuration gives it its first value. */
  from: { readonly environment: string } | "parent" | undefined;
  readonly #scope: VariableScope;
  #name: Code | undefined;
  #parameterName: string | undefined;
  #isSet = false;
  #formula: Code | "pending" | undefined;

  constructor(element: Xml, namespace: string, scope: VariableScope) {
    this.element = element;
    this.namespace = namespace;
    this.#scope = scope;
    const code = (element.child("VariableValue") ?? element).number("DataType");
    this.type = typeOfVariable(code, namespace === "$Project");
    const isNamedSo = this.type !== undefined && isText(this.type) && SECRET_NAME.test(element.name);
    this.isSecret = element.flag("Sensitive") || (isNamedSo && !isTrivial(this.#saved));
  }

  get parameterName(): string {
    const { name } = this.element;
    const { unit, lineage } = this.#scope;
    const owner = lineage.length > 1 ? this.#scope.name : this.namespace.replace("$", "");
    this.#parameterName ??= unit.parameterName(name, `${owner}::${name}`);
    return this.#parameterName;
  }

  get isComputed(): boolean {
    const expression = this.element.get("Expression")?.trim() ?? "";
    const isItself = expression === `@[${this.namespace}::${this.element.name}]`;
    return this.element.flag("EvaluateAsExpression") && expression !== "" && !isItself;
  }

  get #saved(): string {
    const { element } = this;
    return (
      element.assigned.get("Value") ??
      element.child("VariableValue")?.text ??
      element.get("ParameterValue") ??
      element.get("Value") ??
      ""
    );
  }

  /** For one that turns out to be used as a password. */
  conceal(): void {
    if (this.isSecret || this.type === undefined || !isText(this.type)) return;
    this.isSecret = true;
    // What it is computed from is secret too.
    if (this.#formula !== "pending") this.#formula = undefined;
  }

  readIn(scope: VariableScope): Readable {
    const type = this.type ?? unmapped(`The variable ${this.element.name} is an Object, and so has no value to read.`);
    if (this.#formula === "pending") unmapped(`The variable ${this.element.name} is computed from itself.`);
    if (this.isComputed) this.#compute(type);
    else if (!this.isSecret) literalOf(this.#saved, type, `The variable ${this.element.name}`);
    return { type, code: this.#nameIn(scope) };
  }

  setIn(scope: VariableScope): Readable {
    if (this.namespace.startsWith("$"))
      unmapped(`It sets ${this.element.name}, which is a parameter or the parent package's variable.`);
    this.#isSet = true;
    // SSIS lets a task set a computed variable, and never shows the value.
    const { type, code } = this.readIn(scope);
    return { type, code: this.isComputed ? scope.unit.scratchVariable(this.element.name, type) : code };
  }

  recordsetIn(scope: VariableScope): Code {
    if (this.type !== undefined) unmapped(`The variable ${this.element.name} is not an Object.`);
    return this.#nameIn(scope);
  }

  /** Writes its declaration, and says how the workflow lists it. */
  declare(): Declared {
    const { module } = this.#scope.unit;
    const notes = [this.element.get("Description") ?? ""].filter(Boolean);
    const declared = (value: Code) => module.declare("values", this.#name as Code, value, notes);
    if (this.type === undefined) {
      const fields = this.fields.flat().length > 0 ? this.fields.flat() : [{ name: "#0", type: TEXT }];
      return { code: declared(call("recordset", new Map(fields.map(({ name, type }) => [name, columnCode(type)])))) };
    }
    if (this.#formula) return { code: declared(this.#formula as Code) };
    if (!this.#isSet)
      return {
        code: declared(this.#given(this.type)),
        as: this.from === "parent" || this.namespace === "$Package" ? "parameters" : undefined,
      };
    const isGiven =
      this.from !== undefined ||
      hasSecret(this.#saved) ||
      /^([a-z]:|\\)\\/i.test(this.#saved) ||
      (this.isSecret && this.#saved !== "");
    const initial = isGiven ? this.#given(this.type) : literalOf(this.isSecret ? "" : this.#saved, this.type, "It");
    const options = { initial, sensitive: this.isSecret || undefined };
    return { code: declared(call("variable", this.parameterName, typeCode(this.type), options)), as: "variables" };
  }

  #nameIn(scope: VariableScope): Code {
    const { unit } = this.#scope;
    if (this.#name === undefined) unit.usedVariables.push(this);
    this.#name ??= unit.module.reserve(this.element.name, this.namespace.startsWith("$") ? "parameter" : "value");
    return scope.unit.module.import(unit.module, this.#name);
  }

  #compute(type: SsisType): void {
    if (this.#formula !== undefined) return;
    this.#formula = "pending";
    try {
      const scope = this.#scope;
      const formula = formulaOf(this.element.get("Expression") as string, scope, {
        result: type,
        isSecret: this.isSecret,
      });
      this.#formula = call("computed", typeCode(type), ...formula.args);
    } catch (error) {
      this.#formula = undefined;
      throw error;
    }
  }

  #given(type: SsisType): Code {
    const { element } = this;
    const { unit } = this.#scope;
    const environment = typeof this.from === "object" ? this.from.environment : undefined;
    const inEnvironment = environment === undefined ? undefined : member(js`process.env`, environment);
    const isLost =
      element.flag("Sensitive") &&
      !element.assigned.has("Value") &&
      (element.descendants("Property").some(isEncrypted) || this.#saved.trim() === "");
    if (isLost || (this.isSecret && this.#saved !== "") || hasSecret(this.#saved)) {
      const isOverridden = environment !== undefined && environment in process.env;
      const isOptional = isLost && !element.flag("Required") && this.#saved.trim() === "" && isText(type);
      if (!isLost) this.#parameterName = unit.secretName(this.parameterName, this.#saved);
      const otherwise = (isText(type) && inEnvironment) || (isOptional ? "" : undefined);
      return unit.secret(this.parameterName, isLost || isOverridden ? undefined : this.#saved, type, otherwise);
    }
    if (element.flag("Required"))
      unit.findings.note(
        `parameter ${this.parameterName}`,
        "SSIS's catalogue requires it. Here its saved value is its default.",
      );
    const saved = literalOf(this.#saved, type, "It");
    const options = {
      default: inEnvironment ? orSaved(inEnvironment, saved) : saved,
      sensitive: this.isSecret || undefined,
    };
    return call("param", this.parameterName, typeCode(type), options);
  }
}

/** As in SSIS, the saved value stands if the environment has none. */
function orSaved(text: Code, saved: Literal): Code {
  if (typeof saved === "boolean") return js`/^(true|-?1)$/i.test(${text} ?? ${String(saved)})`;
  const either = js`${text} ?? ${saved}`;
  return typeof saved === "string" ? either : call(typeof saved === "number" ? "Number" : "BigInt", either);
}
