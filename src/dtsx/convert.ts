import { join, posix } from "node:path";
import { RowfuseError } from "../../dsl/errors.js";
import { messageOf, type Note } from "./findings.js";
import { Project } from "./project.js";
import { ProjectModules } from "./project-modules.js";
import type { AddedLinks } from "./races/added-links.js";
import type { Tables } from "./read/configuration-tables.js";
import { findProjects } from "./read/find-projects.js";
import type { Xml } from "./read/xml.js";
import type { PackageReport } from "./report.js";
import { Scope } from "./scope.js";
import { convertPackage } from "./tasks/package.js";
import { fileName, Names, withoutEquals } from "./write/names.js";

/** Changes a package before it is converted for a run. */
type Adjust = (root: Xml, project: Project, isChild: boolean) => void;

export interface Conversion {
  /** By their paths from the output folder. */
  readonly files: ReadonlyMap<string, string>;
  /** Each package, by the path of its module. */
  readonly roots: ReadonlyMap<string, Scope>;
  readonly packages: readonly PackageReport[];
  readonly notes: readonly Note[];
  /** The values of sensitive parameters that the packages hold in plain text. */
  readonly secrets: ReadonlyMap<string, string>;
  readonly errors: readonly RowfuseError[];
  /** Their names as parameters. */
  readonly connections: readonly string[];
  /** The first package that was asked for. */
  readonly entry: PackageReport;
}

/** Converts the packages at a path, and writes nothing. @param only One package of a project. */
export async function convert(
  path: string,
  links: AddedLinks,
  tables: Tables,
  adjust?: Adjust,
  only?: string,
): Promise<Conversion> {
  const [files, secrets] = [new Map<string, string>(), new Map<string, string>()];
  const [packages, notes, errors]: [PackageReport[], Note[], RowfuseError[]] = [[], [], []];
  const connections: string[] = [];
  const roots = new Map<string, Scope>();
  let entry: PackageReport | undefined;
  const folders = new Names("-");
  for (const source of await findProjects(path, only)) {
    const wanted = source.place.map((name) => fileName(name, "project")).join("/");
    const folder = wanted && folders.fresh(wanted);
    const project = new Project(source, links, adjust !== undefined);
    const modules = new ProjectModules(project, (root, open, isChild) => {
      // As in SSIS, a package's own configurations come later, and so have the last word.
      adjust?.(root, project, isChild);
      return convertPackage(project, root, open, tables);
    }).convert();
    const converted = [...modules.packages.values()].filter((scope) => scope instanceof Scope);
    const shared = [modules.parameters, modules.connections];
    for (const scope of [...shared, ...converted]) {
      const { unit } = scope;
      if (!unit.module.isEmpty) files.set(posix.join(folder, `${unit.module.name}.ts`), unit.module.print());
      roots.set(posix.join(folder, `${unit.module.name}.ts`), scope);
      for (const [name, text] of unit.scripts) files.set(posix.join(folder, name), text);
    }
    for (const [name, value] of project.secrets) secrets.set(name, value);
    connections.push(
      ...[
        ...project.connections,
        ...project.missingConnections.values(),
        ...converted.flatMap(({ element }) => element.all("ConnectionManager")),
      ].map(({ name }) => withoutEquals(name)),
    );
    notes.push(
      ...source.absent.map((name) => ({
        where: posix.join(...source.place, name),
        message: "The project lists this package, and it is not in the project's folder.",
        isWarning: true,
      })),
      ...shared
        .flatMap(({ unit }) => unit.findings.notes)
        .map((note) => ({ ...note, where: posix.join(...source.place, note.where) })),
    );
    for (const [file, scope] of [...modules.packages].sort(([one], [other]) => (one < other ? -1 : 1))) {
      if (scope instanceof RowfuseError) errors.push(scope);
      packages.push({ package: join(...source.place, file), ...outcomeOf(scope, folder) });
      if (file === source.packages[0]) entry ??= packages.at(-1);
    }
  }
  return { files, roots, packages, notes, secrets, errors, connections, entry: entry as PackageReport };
}

function outcomeOf(scope: Scope | RowfuseError, folder: string): Omit<PackageReport, "package"> {
  if (scope instanceof RowfuseError)
    return {
      module: undefined,
      status: "unreadable",
      error: messageOf(scope),
      items: [],
      notes: [],
    };
  const { unit } = scope;
  const items = unit.findings.items.map((item) => ({
    ...item,
    files: item.files.map((file) => posix.join(folder, file)),
  }));
  const status = items.every(({ disabled }) => disabled) ? "converted" : "unfinished";
  return {
    module: posix.join(folder, `${unit.module.name}.ts`),
    status,
    error: undefined,
    items,
    notes: unit.findings.notes,
  };
}
