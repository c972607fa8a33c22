import { RowfuseError } from "../../dsl/errors.js";
import { Findings, unmapped } from "./findings.js";
import { orError, type Project } from "./project.js";
import { packageCalled } from "./read/find-projects.js";
import { Xml } from "./read/xml.js";
import { Scope } from "./scope.js";
import { Unit } from "./unit.js";
import { Module } from "./write/module.js";
import { fileName, Names } from "./write/names.js";

/** @param open Gives the package its unit and scope. Call it once the package is configured. */
type ConvertPackage = (root: Xml, open: (findings: Findings) => Scope, isChild: boolean) => Scope;

/** Converts the packages of one project, and holds the outermost scope of each module that it becomes. */
export class ProjectModules {
  readonly parameters: Scope;
  readonly connections: Scope;
  /** By file. */
  readonly packages = new Map<string, Scope | RowfuseError>();
  readonly #project: Project;
  readonly #moduleNames = new Names("-", ["connections", "parameters"]);
  readonly #underWay = new Set<string>();
  readonly #convertPackage: ConvertPackage;

  constructor(project: Project, convertPackage: ConvertPackage) {
    this.#project = project;
    this.#convertPackage = convertPackage;
    this.parameters = Scope.ofUnit(new Unit(project, project.parametersRoot, new Module("parameters", true), []), this);
    this.connections = this.#open(new Xml("Connections"), new Module("connections", true), new Findings());
  }

  convert(): this {
    // Parents go first, as a child may read their variables.
    const { source, unsaved, secrets } = this.#project;
    const named = new Set(source.packages.flatMap((file) => this.#packagesNamedIn(file)));
    for (const file of source.packages.toSorted((one, other) => Number(named.has(one)) - Number(named.has(other))))
      this.#scopeOf(file);
    this.parameters.unit.declareVariables();
    for (const parameter of unsaved) secrets.delete(parameter);
    return this;
  }

  /** The package that a task runs. */
  child(path: string, caller: Scope): Scope {
    const file = packageCalled(this.#project.source, path);
    if (file === undefined) unmapped(`The package that it runs, ${path}, is not beside this one.`);
    if (this.#underWay.has(file)) unmapped(`The package that it runs, ${file}, runs this one.`);
    const scope = this.#scopeOf(file, caller);
    return scope instanceof Scope ? scope : unmapped(`The package that it runs, ${file}, cannot be read.`);
  }

  #packagesNamedIn(file: string): (string | undefined)[] {
    const root = this.#project.rootOf(file);
    if (root instanceof RowfuseError) return [];
    return [
      ...root.descendants("PackageName").map(({ text }) => text.trim()),
      ...root.all("ConnectionManager").map(({ data }) => data.get("ConnectionString") ?? ""),
    ].map((path) => packageCalled(this.#project.source, path));
  }

  #scopeOf(file: string, caller?: Scope): Scope | RowfuseError {
    if (this.packages.has(file)) return this.packages.get(file) as Scope;
    const root = this.#project.rootOf(file);
    this.#underWay.add(file);
    const converted = orError(() => {
      if (root instanceof RowfuseError) throw root;
      const module = new Module(this.#moduleNames.fresh(fileName(file.replace(/\.dtsx$/i, ""), "package")));
      return this.#convertPackage(root, (findings) => this.#open(root, module, findings, caller), caller !== undefined);
    });
    this.#underWay.delete(file);
    this.packages.set(file, converted);
    return converted;
  }

  #open(root: Xml, module: Module, findings: Findings, caller?: Scope): Scope {
    const unit = new Unit(this.#project, root, module, this.#project.parameters, findings);
    return Scope.ofUnit(unit, this, this.parameters, caller);
  }
}
