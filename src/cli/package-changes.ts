// What a command line changes in a package before it is converted.
import { statSync } from "node:fs";
import { printable } from "../../dsl/wording.js";
import { PathMap } from "../../runtime/windows/path-map.js";
import { variableFor } from "../../runtime/workflow/values/inputs.js";
import type { Project } from "../dtsx/project.js";
import { configurationPathsOf } from "../dtsx/read/configurations.js";
import { addFile } from "../dtsx/read/find-projects.js";
import { connectionCalled, targetOf } from "../dtsx/read/property-paths.js";
import type { Xml } from "../dtsx/read/xml.js";
import { hasSecret } from "../dtsx/values/secrets.js";
import { withoutEquals } from "../dtsx/write/names.js";
import { usageError } from "./usage.js";

export type PropertySetting = readonly [path: string, value: string, need?: "optional"];

export interface PackageChanges {
  /** One package of the project at the path. */
  readonly only?: string;
  /** By name. */
  readonly connections?: Readonly<Record<string, string>>;
  readonly mapPaths?: Readonly<Record<string, string>>;
  /** The run's own, of which some may be the login to a table of configurations. */
  readonly params?: Readonly<Record<string, unknown>>;
  /** Whether no database may be read. */
  readonly isOffline?: boolean;
  /** How many tasks may work at once. */
  readonly concurrency?: number;
  /** Later ones win. */
  readonly settings?: readonly PropertySetting[];
}

/** The properties that say where a connection leads. */
const PLACES = ["ConnectionString", "ExcelFilePath", "SmtpServer", "ServerName", "ServerPort"];

export class Adjuster {
  /** The package that was asked for. */
  root: Xml | undefined;
  /** The values of the parameters that repoint connections. */
  readonly repointed = new Map<string, string>();
  /** Those of the connections' names that a package or its project defines. */
  readonly found = new Set<string>();
  readonly warnings: string[] = [];
  readonly #changes: PackageChanges;
  readonly #moved = new Set<Xml>();
  readonly #givenPasswords = new Set<Xml>();
  #project: Project | undefined;

  constructor(changes: PackageChanges) {
    this.#changes = changes;
  }

  readonly adjust = (root: Xml, project: Project, isChild: boolean): void => {
    const { settings = [], connections = {}, mapPaths = {}, params = {} } = this.#changes;
    this.#project = project;
    if (!isChild) {
      this.root = root;
      for (const setting of settings) this.#set(setting, root, project);
    }
    for (const [name, value] of Object.entries(connections)) {
      const connection = connectionCalled(name, root, project);
      if (connection === undefined) continue;
      this.found.add(name);
      this.#moved.add(connection);
      if (!repoint(connection, value)) this.repointed.set(withoutEquals(connection.name), value);
    }
    // A connection's own parameter repoints it too.
    for (const connection of [...root.all("ConnectionManager"), ...project.connections]) {
      const name = withoutEquals(connection.name);
      if (Object.hasOwn(params, name) || variableFor(name) in process.env) this.#moved.add(connection);
    }
    addNamedFiles(root, project, new PathMap(mapPaths, process.cwd()));
  };

  /** Whether a parameter holds a password that was saved for a server which its connection no longer leads to. */
  isForAnotherServer(parameter: string): boolean {
    const owner = this.#project?.passwordOwners.get(parameter);
    const isItsOwn = (connection: Xml) =>
      owner ? connection === owner : parameter === `${withoutEquals(connection.name)}.password`;
    return [...this.#moved].some(isItsOwn) && ![...this.#givenPasswords].some(isItsOwn);
  }

  #set([path, value, need]: PropertySetting, root: Xml, project: Project): void {
    const target = targetOf(path, root, project);
    if (target === undefined) {
      const problem = `The package has nothing at ${printable(path)}.`;
      if (need !== "optional") throw usageError(problem, "Write a path such as \\Package.Variables[User::Day].Value.");
      this.warnings.push(problem);
      return;
    }
    const { owner, property } = target;
    owner.assigned.set(property, value);
    if (PLACES.includes(property)) this.#moved.add(owner);
    if (property.endsWith("Password") || hasSecret(value)) this.#givenPasswords.add(owner);
  }
}

export const warn = (message: string) => process.stderr.write(`rowfuse: ${printable(message)}\n`);

/** Gives whether that is all it takes. A database, a path or a URL is left to the connection's parameter. */
function repoint(connection: Xml, value: string): boolean {
  for (const expression of connection.all("PropertyExpression"))
    if (PLACES.includes(expression.name)) expression.text = "";
  const kind = connection.get("CreationName") ?? "";
  const isInSsisForm = /^(SMTP|FTP|EXCEL)$/.test(kind) && !value.includes("://");
  // A child package is found when its parent is converted.
  if (isInSsisForm || kind === "FILE") connection.assigned.set("ConnectionString", value);
  return isInSsisForm;
}

/** Configuration files and child packages come from where the package says, if they are there, or else from beside it. */
function addNamedFiles(root: Xml, { source }: Project, paths: PathMap): void {
  const children = root
    .all("ConnectionManager")
    .map(({ assigned, data }) => assigned.get("ConnectionString") ?? data.get("ConnectionString") ?? "")
    .filter((path) => /\.dtsx$/i.test(path));
  for (const path of [...configurationPathsOf(root), ...children]) {
    try {
      if (statSync(paths.localOf(path)).isFile()) addFile(source, paths.localOf(path));
    } catch {
      // It is missing or not mapped, and the conversion says so if it is not beside the package either.
    }
  }
}
