import { Findings } from "./findings.js";
import type { Project } from "./project.js";
import type { Xml } from "./read/xml.js";
import { literalOf } from "./values/literals.js";
import { masked } from "./values/secrets.js";
import { type SsisType, TEXT, typeCode } from "./values/types.js";
import { type Code, call, js, type Value } from "./write/code.js";
import type { Module } from "./write/module.js";
import { fileName, Names, withoutEquals } from "./write/names.js";

const asParameterName = (text: string) => withoutEquals(text).trim() || "value";

/** A variable's name in the code, and the option under which the workflow lists it. */
export interface Declared {
  readonly code: Code;
  readonly as?: "variables" | "parameters";
}

/** What becomes one module: a package, or a project's parameters or connections. */
export class Unit {
  readonly project: Project;
  readonly root: Xml;
  readonly module: Module;
  readonly findings: Findings;
  /** Each comes after those that it is computed from. */
  readonly usedVariables: { declare(): Declared }[] = [];
  /** Original scripts, by their paths from the module's folder. */
  readonly scripts = new Map<string, string>();
  annotations: ReadonlyMap<string, readonly string[]> = new Map();
  readonly #parameterNames: Names;
  readonly #scriptFolders = new Names("-");
  readonly #systemValues = new Map<string, Code>();
  readonly #scratch: Code[] = [];

  /** @param around The parameters outside it, whose names are taken. */
  constructor(project: Project, root: Xml, module: Module, around: readonly Xml[], findings = new Findings()) {
    this.findings = findings;
    this.project = project;
    this.root = root;
    this.module = module;
    const connections = [...root.all("ConnectionManager"), ...project.connections];
    const taken = [...connections, ...around].map(({ name }) => name);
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
