import { Findings } from "./findings.js";
import type { Project } from "./project.js";
import { Xml } from "./read/xml.js";
import { Scope } from "./scope.js";
import { literalOf } from "./values/literals.js";
import { masked } from "./values/secrets.js";
import { type SsisType, TEXT, typeCode } from "./values/types.js";
import { Variable } from "./values/variable.js";
import { type Code, call, js, type Value } from "./write/code.js";
import type { Module } from "./write/module.js";
import { fileName, Names, withoutEquals } from "./write/names.js";

const asParameterName = (text: string) => withoutEquals(text).trim() || "value";

/** What becomes one module: a package, or a project's parameters or connections. */
export class Unit {
  readonly project: Project;
  readonly root: Xml;
  readonly module: Module;
  readonly scope: Scope;
  readonly findings: Findings;
  /** Each comes after those that it is computed from. */
  readonly usedVariables: Variable[] = [];
  /** Original scripts, by their paths from the module's folder. */
  readonly scripts = new Map<string, string>();
  /** The parameters that take the values of the parent package's variables, with those variables' names. */
  readonly fromParent = new Map<Variable, string>();
  annotations: ReadonlyMap<string, readonly string[]> = new Map();
  /** The task that it was first found to be run by. */
  readonly caller: Scope | undefined;
  readonly #parameterNames: Names;
  readonly #scriptFolders = new Names("-");
  readonly #systemValues = new Map<string, Code>();
  readonly #scratch: Code[] = [];

  /** @param around The scope that its own is in. */
  constructor(project: Project, root: Xml, module: Module, around?: Scope, findings = new Findings()) {
    this.findings = findings;
    this.project = project;
    this.caller = project.caller;
    this.root = root;
    this.module = module;
    this.scope = new Scope(this, root, around);
    const connections = [...root.all("ConnectionManager"), ...project.connections];
    const taken = [...connections, ...(around ? project.parameters : [])].map(({ name }) => name);
    this.#parameterNames = new Names(" ", taken);
  }

  /** @param fuller What to call it if the name is taken. */
  parameterName(wanted: string, fuller = wanted): string {
    const [name, other] = [wanted, fuller].map(asParameterName);
    return this.#parameterNames.fresh(this.#parameterNames.has(name) ? other : name);
  }

  parameter(name: string, saved: string | undefined): Code {
    return call("param", asParameterName(name), typeCode(TEXT), { default: saved });
  }

  /** A run has one value for each name, so packages that hold different secrets need different names. */
  secretName(wanted: string, value: string, isContested = false): string {
    const isTaken = isContested || (this.project.secrets.get(wanted) ?? value) !== value;
    return isTaken ? this.parameterName(`${this.module.name} ${wanted}`) : wanted;
  }

  /** A sensitive parameter. @param saved Its value, if the package has that in plain text. */
  secret(name: string, saved: string | undefined, type: SsisType, otherwise?: Value): Code {
    if (saved !== undefined) this.project.secrets.set(name, saved);
    this.findings.note(`parameter ${name}`, "It is a secret, so its value is not in the code. Give it to each run.");
    return call("param", name, typeCode(type), { default: otherwise, sensitive: true });
  }

  systemValue(name: string, value: Code): Code {
    const known =
      this.#systemValues.get(value.text) ?? this.module.declare("values", this.module.reserve(name, "value"), value);
    this.#systemValues.set(value.text, known);
    return known;
  }

  /** A variable that is set and never read. */
  scratchVariable(name: string, type: SsisType): Code {
    const code = this.module.reserve(`unread ${name}`, "value");
    this.#scratch.push(code);
    return this.module.declare(
      "values",
      code,
      call("variable", code.text, typeCode(type), { initial: literalOf("", type, name) }),
    );
  }

  /** A child can read the variables of the package that runs it. Here they become its parameters. */
  inherited(reference: string): Variable | undefined {
    const known = [...this.fromParent].find(([, name]) => name === reference)?.[0];
    const theirs = known ? undefined : (this.caller?.find(reference) ?? this.caller?.unit.inherited(reference));
    if (theirs === undefined || theirs.type === undefined) return known;
    const copy = new Xml("Variable", new Map([["ObjectName", theirs.element.name]]));
    const { type, isSecret } = theirs;
    const variable = Object.assign(new Variable(copy, "$Package", this.scope), { type, isSecret, from: "parent" });
    this.fromParent.set(variable, reference);
    return variable;
  }

  /** Keeps a script's files, and gives their paths. */
  saveScript(owner: string, files: readonly (readonly [name: string, text: string])[]): string[] {
    const [folder, names] = [this.#scriptFolders.fresh(fileName(owner, "script")), new Names("-")];
    return files.map(([name, text]) => {
      const [, stem, extension = ".txt"] = /([^\\/]*?)(\.(?:cs|vb|vbs))?$/i.exec(name) as RegExpExecArray;
      const path = `${this.module.name}.scripts/${folder}/${names.fresh(fileName(stem, "script"))}${extension.toLowerCase()}`;
      this.scripts.set(path, masked(text, ["script"]));
      if (this.scripts.get(path) !== text) this.findings.note(path, "The passwords in it are replaced by ***.");
      return path;
    });
  }

  /** What a placeholder calls. */
  get notPorted(): Code {
    return this.module.constant(
      "not ported",
      js`(): never => {\nthrow new Error("This part has not been ported.");\n}`,
    );
  }

  /** Call it last. Gives what the workflow has to list. */
  declareVariables(): { variables: Code[]; parameters: Code[] } {
    const declared = this.usedVariables.map((variable) => variable.declare());
    const listed = (as: string) => declared.filter((each) => each.as === as).map(({ code }) => code);
    return { variables: [...this.#scratch, ...listed("variables")], parameters: listed("parameters") };
  }
}
