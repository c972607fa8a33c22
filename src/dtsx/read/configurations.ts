import type { Findings } from "../findings.js";
import { type Entries, loginOf, placeOfTable, type Tables } from "./configuration-tables.js";
import { fileCalled, type ProjectFiles } from "./find-projects.js";
import { connectionCalled, type Shared, type Target, targetOf } from "./property-paths.js";
import { readXml, Xml } from "./xml.js";

const [PARENT_VARIABLE, FILE, ENVIRONMENT, FILE_BY_ENVIRONMENT, TABLE] = [0, 1, 2, 5, 7];
const OTHER_KINDS: Record<number, string> = {
  3: "the registry",
  6: "the registry",
  7: "a table",
  8: "a table",
  9: "a table",
};

/** A setting whose value comes from outside when the package runs. */
export interface Outside extends Target {
  readonly from: "parent" | "environment";
  readonly name: string;
}

/** The paths and values of a .dtsConfig file. */
export const readConfiguration = (bytes: Uint8Array, file: string): [string, string][] =>
  readXml(bytes, file)
    .all("Configuration")
    .map((entry) => [entry.get("Path") ?? "", entry.child("ConfiguredValue")?.text ?? ""]);

function pathOf(configuration: Xml): string | undefined {
  const [kind, source = ""] = [configuration.number("ConfigurationType"), configuration.get("ConfigurationString")];
  return kind === FILE ? source : kind === FILE_BY_ENVIRONMENT ? process.env[source] : undefined;
}

export const configurationPathsOf = (root: Xml): string[] =>
  root.all("Configuration").flatMap((configuration) => pathOf(configuration) || []);

/** Applies the package's configuration files and tables, and gives what its other configurations set. */
export function configure(root: Xml, shared: Shared, project: ProjectFiles, tables: Tables, findings: Findings) {
  const outside: Outside[] = [];
  const unmapped: string[] = [];
  const configured: [Target, string][] = [];
  let lacksTable = false;

  const targetsOf = (entries: Entries, note: (message: string) => void) =>
    entries.flatMap(([path, value]): [Target, string][] => {
      const target = targetOf(path, root, shared);
      if (target === undefined) note(`It sets ${path}, which the package does not have.`);
      return target ? [[target, value]] : [];
    });

  /** Undefined if only a run can tell where its connection leads. */
  function changesTo(connection: Xml): Entries | undefined {
    const own = outside.filter(({ owner }) => owner === connection);
    const isComputed = connection
      .all("PropertyExpression")
      .some(({ name, text }) => /^(ConnectionString|ServerName)$/.test(name) && text.trim());
    if (isComputed || own.some(({ from }) => from === "parent")) return undefined;
    return [
      ...configured.flatMap(
        ([{ owner, property }, value]): Entries => (owner === connection ? [[property, value]] : []),
      ),
      ...own.flatMap(
        ({ property, name }): Entries => (name in process.env ? [[property, process.env[name] as string]] : []),
      ),
    ];
  }

  for (const configuration of root.flag("EnableConfig") ? root.all("Configuration") : []) {
    const [kind, source] = [configuration.number("ConfigurationType"), configuration.get("ConfigurationString") ?? ""];
    const note = (message: string) => findings.note(`configuration ${configuration.name}`, message);
    if (kind === FILE || kind === FILE_BY_ENVIRONMENT) {
      const file = fileCalled(project, pathOf(configuration) ?? "");
      const wanted = kind === FILE ? source : `The file that the environment variable ${source} names`;
      if (file === undefined)
        findings.warn(
          `configuration ${configuration.name}`,
          `${wanted} is not beside the package, so its saved values stand, as in SSIS.`,
        );
      const entries = file ? readConfiguration(project.files.get(file) as Uint8Array, file) : [];
      for (const [target, value] of targetsOf(entries, note)) {
        // SSIS would not have found a file that only lies beside the package, so the command line wins over it.
        if (project.atSavedPaths.has(file as string) || !target.owner.assigned.has(target.property))
          configured.push([target, value]);
      }
      if (file) note(`The values in ${file} are now defaults. The file is not read again.`);
      continue;
    }
    const place =
      OTHER_KINDS[kind] === "a table" && placeOfTable(kind === TABLE ? source : (process.env[source] ?? ""));
    const connection = place && connectionCalled(place.connection, root, shared);
    if (place && connection) {
      const changes = changesTo(connection);
      const { table, filter } = place;
      const login = { ...loginOf(connection, changes ?? []), isComputed: changes === undefined };
      // An earlier table may say where this one is.
      const entries: Entries | undefined = lacksTable ? undefined : tables({ ...login, table, filter });
      lacksTable = entries === undefined;
      if (entries === undefined)
        unmapped.push(
          `The configuration ${configuration.name} takes its values from the table ${table}. To have them read, import or run the package with --connection "${login.name}=URL".`,
        );
      else if (entries.length === 0)
        findings.warn(
          `configuration ${configuration.name}`,
          `${table} has no row for "${filter}", so the saved values stand, as in SSIS.`,
        );
      else note(`The values in ${table} are now defaults. The table is not read again.`);
      configured.push(...targetsOf(entries ?? [], note));
      continue;
    }
    const target = targetOf(configuration.get("ConfigurationVariable") ?? "", root, shared);
    if (kind !== PARENT_VARIABLE && kind !== ENVIRONMENT)
      unmapped.push(
        `The configuration ${configuration.name} takes its values from ${OTHER_KINDS[kind] ?? "an unknown place"}. Give them as parameters, or export them to a .dtsConfig file.`,
      );
    else if (target)
      outside.push({
        ...target,
        from: kind === ENVIRONMENT ? "environment" : "parent",
        name: source,
      });
    else note("It sets something that the package does not have.");
  }
  for (const [{ owner, property }, value] of configured) owner.assigned.set(property, value);
  return { outside: outside.map((setting) => ({ ...setting, ...throughVariable(setting, root) })), unmapped };
}

/** Only a variable can take its value from outside, so a connection's text is given one, and an expression for it. */
function throughVariable(target: Target, root: Xml): Target {
  const { owner, property } = target;
  if (!root.all("ConnectionManager").includes(owner) || owner.expression(property)) return target;
  const name = `${owner.name} ${property}`.replace(/[\]:]/g, "_");
  const variable = new Xml("Variable", new Map(Object.entries({ ObjectName: name, DataType: "8" })));
  variable.assigned.set("Value", owner.assigned.get(property) ?? owner.data.get(property) ?? "");
  root.children.push(variable);
  owner.children.push(
    Object.assign(new Xml("PropertyExpression", new Map([["Name", property]])), { text: `@[${name}]` }),
  );
  return { owner: variable, property: "Value" };
}
