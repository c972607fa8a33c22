import { join } from "node:path";
import { RowfuseError } from "../../dsl/errors.js";
import type { AddedLinks } from "./races/added-links.js";
import type { ProjectFiles } from "./read/find-projects.js";
import { readPackage } from "./read/package.js";
import { readXml, Xml } from "./read/xml.js";
import type { Code } from "./write/code.js";

/** The files of one project, and what its packages share. */
export class Project {
  readonly source: ProjectFiles;
  readonly addedLinks: AddedLinks;
  readonly connections: readonly Xml[];
  readonly parametersRoot: Xml;
  readonly parameters: readonly Xml[];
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
  readonly #roots = new Map<string, Xml | RowfuseError>();

  constructor(source: ProjectFiles, addedLinks: AddedLinks, isForRun: boolean) {
    const read = (pattern: RegExp) =>
      [...source.files]
        .filter(([name]) => pattern.test(name))
        .map(([name, bytes]) => readXml(bytes, join(source.origin, name)));
    const [parameters = new Xml("Parameters")] = read(/^project\.params$/i);
    this.source = source;
    this.isForRun = isForRun;
    this.addedLinks = addedLinks;
    this.connections = read(/\.conmgr$/i);
    this.parametersRoot = parameters;
    this.parameters = parameters.all("Parameter");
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
    return files.map((file) => this.rootOf(file)).filter((root) => root instanceof Xml);
  }

  rootOf(file: string): Xml | RowfuseError {
    const root =
      this.#roots.get(file) ??
      orError(() => readPackage(this.source.files.get(file) as Uint8Array, join(this.source.origin, file)));
    this.#roots.set(file, root);
    return root;
  }
}

export function orError<Result>(work: () => Result): Result | RowfuseError {
  try {
    return work();
  } catch (error) {
    if (error instanceof RowfuseError && error.code === "unreadable_package") return error;
    throw error;
  }
}
