import { join } from "node:path";
import { RowfuseError } from "../../dsl/errors.js";
import { unmapped } from "./findings.js";
import type { AddedLinks } from "./races/added-links.js";
import { type ProjectFiles, packageCalled } from "./read/find-projects.js";
import { readPackage } from "./read/package.js";
import { readXml, Xml } from "./read/xml.js";
import type { Scope } from "./scope.js";
import { Unit } from "./unit.js";
import type { Code } from "./write/code.js";
import { Module } from "./write/module.js";
import { fileName, Names } from "./write/names.js";

type ConvertPackage = (project: Project, root: Xml, module: Module) => Unit;

/** Converts the packages of one project, and what they share. */
export class Project {
  readonly source: ProjectFiles;
  readonly addedLinks: AddedLinks;
  readonly connections: readonly Xml[];
  readonly parameters: readonly Xml[];
  readonly parametersUnit: Unit;
  readonly connectionsUnit: Unit;
  /** By file. */
  readonly packages = new Map<string, Unit | RowfuseError>();
  /** Those that its files hold in plain text, by parameter. They are used for a run, and never written. */
  readonly secrets = new Map<string, string>();
  /** The connection that each password is for, by parameter, where that does not go by the connection's name. */
  readonly passwordOwners = new Map<string, Xml>();
  /** The parameters by which a connection takes a password that it has not saved. No other's saved one may be in them. */
  readonly unsaved = new Set<string>();
  /** Whether its saved passwords will be used. */
  readonly isForRun: boolean;
  readonly declaredConnections = new Map<Xml, { readonly noun: string; readonly code: Code }>();
  readonly missingConnections = new Map<string, Xml>();
  /** The task that runs the package which is being converted. */
  caller: Scope | undefined;
  readonly #moduleNames = new Names("-", ["connections", "parameters"]);
  readonly #roots = new Map<string, Xml | RowfuseError>();
  readonly #underWay = new Set<string>();
  readonly #convertPackage: ConvertPackage;

  constructor(source: ProjectFiles, addedLinks: AddedLinks, isForRun: boolean, convertPackage: ConvertPackage) {
    const read = (pattern: RegExp) =>
      [...source.files]
        .filter(([name]) => pattern.test(name))
        .map(([name, bytes]) => readXml(bytes, join(source.origin, name)));
    const [parameters = new Xml("Parameters")] = read(/^project\.params$/i);
    this.source = source;
    this.isForRun = isForRun;
    this.addedLinks = addedLinks;
    this.#convertPackage = convertPackage;
    this.connections = read(/\.conmgr$/i);
    this.parameters = parameters.all("Parameter");
    this.parametersUnit = new Unit(this, parameters, new Module("parameters", true));
    this.connectionsUnit = new Unit(
      this,
      new Xml("Connections"),
      new Module("connections", true),
      this.parametersUnit.scope,
    );
  }

  convert(): this {
    // Parents go first, as a child may read their variables.
    const { packages } = this.source;
    const named = new Set(packages.flatMap((file) => this.#packagesNamedIn(file)));
    for (const file of packages.toSorted((one, other) => Number(named.has(one)) - Number(named.has(other))))
      this.#unitOf(file);
    this.parametersUnit.declareVariables();
    for (const parameter of this.unsaved) this.secrets.delete(parameter);
    return this;
  }

  /** The package that a task runs. */
  child(path: string, caller: Scope): Unit {
    const file = packageCalled(this.source, path);
    if (file === undefined) unmapped(`The package that it runs, ${path}, is not beside this one.`);
    if (this.#underWay.has(file)) unmapped(`The package that it runs, ${file}, runs this one.`);
    const outer = this.caller;
    this.caller = caller;
    const unit = this.#unitOf(file);
    this.caller = outer;
    return unit instanceof Unit ? unit : unmapped(`The package that it runs, ${file}, cannot be read.`);
  }

  /** One that a package names and nothing defines. It becomes a parameter with no default. */
  missingConnection(name: string): Xml {
    const connection =
      this.missingConnections.get(name) ?? new Xml("ConnectionManager", new Map([["ObjectName", name]]));
    this.missingConnections.set(name, connection);
    return connection;
  }

  /** Those of all its packages that can be read, whether or not they are converted. */
  get roots(): Xml[] {
    const files = [...this.source.files.keys()].filter((file) => /\.dtsx$/i.test(file));
    return files.map((file) => this.#rootOf(file)).filter((root) => root instanceof Xml);
  }

  #rootOf(file: string): Xml | RowfuseError {
    const root =
      this.#roots.get(file) ??
      orError(() => readPackage(this.source.files.get(file) as Uint8Array, join(this.source.origin, file)));
    this.#roots.set(file, root);
    return root;
  }

  #packagesNamedIn(file: string): (string | undefined)[] {
    const root = this.#rootOf(file);
    if (root instanceof RowfuseError) return [];
    return [
      ...root.descendants("PackageName").map(({ text }) => text.trim()),
      ...root.all("ConnectionManager").map(({ data }) => data.get("ConnectionString") ?? ""),
    ].map((path) => packageCalled(this.source, path));
  }

  #unitOf(file: string): Unit | RowfuseError {
    if (this.packages.has(file)) return this.packages.get(file) as Unit;
    const root = this.#rootOf(file);
    this.#underWay.add(file);
    const converted = orError(() => {
      if (root instanceof RowfuseError) throw root;
      const module = new Module(this.#moduleNames.fresh(fileName(file.replace(/\.dtsx$/i, ""), "package")));
      return this.#convertPackage(this, root, module);
    });
    this.#underWay.delete(file);
    this.packages.set(file, converted);
    return converted;
  }
}

function orError<Result>(work: () => Result): Result | RowfuseError {
  try {
    return work();
  } catch (error) {
    if (error instanceof RowfuseError && error.code === "unreadable_package") return error;
    throw error;
  }
}
