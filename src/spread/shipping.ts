// Which values may go to workers, and so which steps may. A secret never goes: a worker has its own login to a database,
// and a step that needs any other secret stays here, since nothing could show that a worker's was the same.
import { hash } from "node:crypto";
import { hostname } from "node:os";
import type { Graph, Step } from "../../compiler/graph/graph.js";
import { SECRET_SETTINGS } from "../../compiler/workflow/secrecy.js";
import { optionsOfEndpoint, sourcesIn } from "../../compiler/workflow/settings.js";
import type { DatabaseSpec } from "../../dsl/endpoints/database-spec.js";
import type { EndpointSpec } from "../../dsl/endpoints/endpoint.js";
import { Ref, type RefSource } from "../../dsl/workflow/ref.js";
import { hasScheme, type InputFile } from "../../runtime/connectors/input-files.js";
import type { SourceConnector } from "../../runtime/plan/connectors.js";
import { fromPortable, type Portable, toPortable } from "../../runtime/values/portable.js";
import { LOGIN, MASK } from "../../runtime/values/secrets.js";
import { isInMemory } from "../../runtime/workflow/memories.js";
import { isDevice, pathOfEndpoint } from "../../runtime/workflow/targets.js";
import type { Inputs } from "../../runtime/workflow/values/inputs.js";
import { Resolver } from "../../runtime/workflow/values/resolver.js";
import type { Login } from "./errands/errand-settings.js";

const LOOPBACK = /(^|[\s/@[])(localhost|127(\.\d+){3}|::1)(?![\w.-])|^PostgreSQL \//i;

/** A worker can work these out for itself, as it can the run's parameters. */
const ANYWHERE = ["env", "path", "text", "windowsPath", "fileText", "computed"];

export const readsSecret = (settings: unknown, { inputs }: Resolver): boolean =>
  [...sourcesIn(settings)].some((source) => inputs.secrecy.isSecret(source));

/** A value that nobody called sensitive may still have a password in it. */
export const holdsSecret = (settings: unknown, values: Resolver): boolean =>
  [...sourcesIn(settings)].some((source) => {
    const value = "parts" in source || source.kind === "computed" ? "" : values.resolve(new Ref(source));
    return (
      typeof value === "string" && (value.replace(LOGIN, MASK) !== value || values.inputs.secrets.areSurelyIn(value))
    );
  });

export function whyHere(
  { id, kind, using, behavior }: Step,
  graph: Graph,
  connector: SourceConnector | undefined,
  values: Resolver,
): string | undefined {
  const { endpoint } = behavior;
  if (kind !== "source" || endpoint === undefined)
    return isGivenValues(behavior, kind) && readsSecret(using, values) ? "it is given a sensitive value" : undefined;
  const path = pathOfEndpoint(endpoint) === undefined ? undefined : String(values.resolve(pathOfEndpoint(endpoint)));
  const isPipe =
    connector?.readsByFile && (connector.partitions() as InputFile[]).some(({ size }) => size === undefined);
  if ("state" in endpoint) return "its state is saved with the commit";
  if (isInMemory(endpoint) || (endpoint.kind === "rows" && !Array.isArray(endpoint.rows)))
    return "its rows are in this process";
  if (isPipe || (path !== undefined && (hasScheme(path) || isDevice(path)))) return "it can be read only once";
  if (connector?.mayHaveEffects) return "its statement may have side effects";
  if (connector?.session?.isPrivate) return "it is read in a transaction or a session of this process";
  if (
    connector?.session &&
    graph.steps.some(
      (other) => other.id !== id && other.kind !== "destination" && other.behavior.effects.hasSideEffects,
    )
  )
    return "another step may change its database";
  const isLoginHere = "database" in endpoint && isLoginOnlyHere(endpoint.database.settings(), values);
  return readsSecret(ownSettingsOf(endpoint), values) || isLoginHere ? "it reads a sensitive value" : undefined;
}

/** Every later step has the values of a `.using()`, but only some look at them. */
export const isGivenValues = ({ callbacks, operator, runValues }: Step["behavior"], kind: Step["kind"]): boolean =>
  callbacks.length > 0 ||
  runValues !== undefined ||
  (operator !== undefined && ["fuzzyLookup", "predict"].includes(kind));

const ownSettingsOf = (endpoint: EndpointSpec) => [
  pathOfEndpoint(endpoint),
  optionsOfEndpoint({ ...endpoint, database: NO_DATABASE } as EndpointSpec),
];

const NO_DATABASE: DatabaseSpec = { dialect: "sqlite", settings: () => ({ connection: "" }) };

/** The Refs in a login that only say where and who, and so may go to workers. */
export function placesIn(login: Login, values: Resolver, isFile = false): RefSource[] {
  const settings = Object.entries(login).filter(([name]) => name === "repointedTo" || !SECRET_SETTINGS.includes(name));
  return [...sourcesIn(settings)].filter((source) => {
    const isMadeOfOthers = "parts" in source || source.kind === "computed" || source.kind === "fileText";
    if (isMadeOfOthers || readsSecret(new Ref(source), values) || (source.kind === "env" && !isFile)) return false;
    return !holdsSecret(new Ref(source), values);
  });
}

/** Whether a worker can neither be sent some part of a login nor work it out. */
export const isLoginOnlyHere = (login: Login, values: Resolver): boolean =>
  [...sourcesIn(login)].some((source) => !isKnownAnywhere(source, values) && !placesIn(login, values).includes(source));

const isKnownAnywhere = (source: RefSource, values: Resolver): boolean =>
  source.kind === "param" ? !values.isArgument(source) : ANYWHERE.includes(source.kind);

/** The Refs whose values a worker needs, to read a source. */
export function refsOfSource(endpoint: EndpointSpec, values: Resolver): RefSource[] {
  const database = "database" in endpoint ? endpoint.database : NO_DATABASE;
  return [
    ...sourcesIn(ownSettingsOf(endpoint)),
    ...placesIn(database.settings(), values, database.dialect === "sqlite"),
  ];
}

/** Which database a source is in, in words that are the same on two machines only if they would read the same. */
export function placeOfDatabase(connector: SourceConnector | undefined): string | undefined {
  if (connector?.session === undefined) return undefined;
  const { database, role } = connector.session;
  const place = isLoopback(database) ? `${database} on ${hostname()}` : database;
  // A user's name may be sensitive.
  return role === undefined ? place : `${place} with the login ${hash("sha256", role).slice(0, 8)}`;
}

/** Such an address means another server on each machine. */
export const isLoopback = (address: string): boolean => LOOPBACK.test(address);

export function valuesOf(
  wanted: readonly RefSource[],
  all: readonly RefSource[],
  values: Resolver,
): Map<number, Portable> {
  return new Map(
    wanted.map((source) => [all.indexOf(source), toPortable(new Ref(source), (ref) => values.resolve(ref))]),
  );
}

/** On a worker: gives Refs the values that the submitter had, and works out the rest. */
export class ShippedValues extends Resolver {
  readonly #values: ReadonlyMap<RefSource, Portable>;

  constructor(inputs: Inputs, all: readonly RefSource[], values: ReadonlyMap<number, Portable>) {
    super(inputs);
    this.#values = new Map(Array.from(values, ([place, value]) => [all[place], value]));
  }

  override resolve(setting: unknown): unknown {
    const shipped = setting instanceof Ref ? this.#values.get(setting.source) : undefined;
    return shipped === undefined ? super.resolve(setting) : fromPortable(shipped);
  }
}
