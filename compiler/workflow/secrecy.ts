// Follows secrets from task to task: back from where they are used as such, and on to what is made of them.
import type { RecordsetSpec } from "../../dsl/endpoints/recordset-spec.js";
import { schemaOf } from "../../dsl/workflow/arguments.js";
import { PASS_INDEX } from "../../dsl/workflow/loops.js";
import { Ref, type RefSource } from "../../dsl/workflow/ref.js";
import { parametersOf, plansIn, type TaskPlan } from "../../runtime/workflow/plan.js";
import type { Secrecy } from "../../runtime/workflow/values/inputs.js";
import { assignmentsOf, setBySql } from "./assignments.js";
import type { Outline } from "./outline.js";
import { partsOf, readsOf, sourcesIn } from "./settings.js";

export const SECRET_SETTINGS = ["password", "passphrase", "privateKey", "accessToken", "repointedTo"];

/** A value on its way into a variable, or into a child workflow's parameter. */
interface Passing {
  readonly to: RefSource;
  readonly value: unknown;
}

export function findSecrets(outline: Outline): Secrecy {
  const { plans, graphs } = outline;
  const reads = new Map(plans.map((plan) => [plan, readsOf(plan, graphs)]));
  const parameters = [...reads.values(), ...plans.map(parametersOf)].flat().filter((source) => source.kind === "param");
  const sensitive = new Set(plans.flatMap((plan) => (plan.controls.isSensitive ? [...plansIn(plan)] : [])));
  const sensitiveOwners = new Set<object>(
    [...sensitive].flatMap(({ action }) => [
      action,
      ...("token" in action ? [action.token] : []),
      ...("variables" in action ? action.variables : []),
    ]),
  );
  const found = new SourceSet();
  const isSecret = (source: RefSource): boolean => {
    if (source.kind === "result" || source.kind === "item")
      return (sensitiveOwners.has(source.owner) && source.name !== PASS_INDEX) || found.has(source);
    return ("isSensitive" in source && source.isSensitive) || sensitiveOwners.has(source) || found.has(source);
  };
  const passings = plans.flatMap((plan): Passing[] => {
    const given = plan.action.kind === "workflow" ? (plan.action.params ?? {}) : {};
    const bound = parameters
      .filter(({ name }) => Object.hasOwn(given, name))
      .map((to) => ({ to, value: given[to.name] }));
    return [...bound, ...assignmentsOf(plan).map(({ variable, value }) => ({ to: variable, value }))];
  });

  for (const source of [
    ...parameters.filter(isSecret),
    ...plans.flatMap(passwordsOf),
    ...[...sensitive].flatMap(setBySql),
  ])
    found.add(source);
  spread(passings, found, ({ to, value }) => isSecret(to) && value instanceof Ref && value.source);
  spread(
    passings,
    found,
    ({ to, value }) => "type" in to && to.type.kind !== "boolean" && [...sourcesIn(value)].some(isSecret) && to,
  );

  function secretColumnsOf(recordset: RecordsetSpec): string[] {
    const isFilledInSecret = [...sensitive].some(({ recordsets }) => recordsets.includes(recordset));
    const loops = plans.flatMap(({ action }) =>
      action.kind === "forEach" && action.items.kind === "rows" && action.items.endpoint.spec === recordset
        ? action
        : [],
    );
    return schemaOf(secretColumnsOf, recordset.columns)
      .filter(
        ({ name, type }) =>
          isFilledInSecret || loops.some(({ token }) => isSecret({ kind: "item", owner: token, name, type })),
      )
      .map(({ name }) => name);
  }

  // A password that a task only logs in with does not get into its values.
  const readers = new Set(
    plans.filter((plan) => reads.get(plan)?.some((source) => isSecret(source) && !passwordsOf(plan).includes(source))),
  );
  return {
    isSecret,
    readsSecret: (plan) => readers.has(plan),
    hasSecretResults: (plan) => sensitive.has(plan),
    secretColumnsOf,
  };
}

function spread(passings: readonly Passing[], found: SourceSet, next: (passing: Passing) => RefSource | false): void {
  for (let isGrowing = true; isGrowing; ) {
    const added = passings.flatMap((passing) => next(passing) || []).filter((source) => !found.has(source));
    for (const source of added) found.add(source);
    isGrowing = added.length > 0;
  }
}

function passwordsOf({ action, databases }: TaskPlan): RefSource[] {
  const within = (data: unknown): RefSource[] => {
    if (typeof data !== "object" || data === null || [...partsOf(data)].length === 0) return [];
    return Object.entries(data).flatMap(([name, value]) =>
      SECRET_SETTINGS.includes(name) && value instanceof Ref ? [value.source] : within(value),
    );
  };
  return within([action.kind === "operation" && action.settings(), databases.map(({ settings }) => settings())]);
}

/** A parameter goes by its name, and a result or an item by its owner and name, as each can have many Refs. */
class SourceSet {
  readonly #names = new Map<unknown, Set<string>>();

  add(source: RefSource): void {
    const [owner, name] = keyOf(source);
    this.#names.set(owner, (this.#names.get(owner) ?? new Set<string>()).add(name));
  }

  has(source: RefSource): boolean {
    const [owner, name] = keyOf(source);
    return this.#names.get(owner)?.has(name) === true;
  }
}

function keyOf(source: RefSource): [owner: unknown, name: string] {
  if ("owner" in source) return [source.owner, `${source.kind} ${source.name}`];
  return source.kind === "param" || source.kind === "env" ? [source.kind, source.name] : [source, ""];
}
