// The options that several steps have for their keys.

import { type Column, describeType, type Schema } from "../../dsl/columns/column-type.js";
import { isRecord } from "../../dsl/flow/step-node.js";
import type { Collation } from "../../dsl/steps/collation.js";
import { EXACT_NUMBERS } from "../../runtime/values/codecs.js";
import { COLLATION_FLAGS } from "../../runtime/values/collation.js";
import { showValue } from "../../runtime/values/problem.js";
import type { Order, OrderKey } from "../graph/order.js";
import type { StepCheck } from "../graph/step-check.js";

/** A column of the flow, and the column of its second input that goes with it. */
export interface Pairing {
  readonly name: string;
  readonly reference: Column;
}

/** Undefined for the default. Two that mean the same are the same as JSON. */
export function checkCollation(given: unknown, check: StepCheck): Collation | undefined {
  if (given === undefined) return undefined;
  if (!isRecord(given)) {
    check.refuseOption("collation", given, "Write { ignoreCase: true }.");
  }
  check.options([...COLLATION_FLAGS, "locale"], given);
  const { locale, ...flags } = given as Collation;
  const entries: [string, unknown][] = COLLATION_FLAGS.filter((flag) => check.flag(flag, flags[flag] ?? false)).map(
    (flag) => [flag, true],
  );
  if (locale !== undefined) entries.push(["locale", checkLocale(locale, check)]);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Intl would take the machine's locale in place of one that it lacks. */
function checkLocale(locale: unknown, check: StepCheck): string {
  try {
    const [supported] = typeof locale === "string" ? Intl.Collator.supportedLocalesOf(locale) : [];
    if (supported !== undefined) return supported;
  } catch {
    // A malformed tag gets the same message as an unknown one.
  }
  return check.fail(
    "invalid_locale",
    `There is no order for the locale ${showValue(locale)}.`,
    'Give a tag such as "sv" or "de-DE".',
  );
}

export function orderKeyOf({ name, type }: Column, descending: boolean, collation: Collation | undefined): OrderKey {
  return { name, descending, collation: type.kind === "string" ? collation : undefined };
}

export const isDescending = (direction: unknown, check: StepCheck): boolean =>
  check.choice("direction", ["asc", "desc"], direction ?? "asc") === "desc";

/** One sort key or a list of them. A key's own collation comes before the step's. */
export function checkOrder(keys: unknown, collation: unknown, check: StepCheck, schema: Schema = check.input): Order {
  const shared = checkCollation(collation, check);
  const order = [keys ?? []].flat().map((key) => {
    const given = (typeof key === "object" && key !== null ? key : { column: key }) as Record<string, unknown>;
    check.options(["column", "direction", "collation"], given);
    const own = given.collation === undefined ? shared : checkCollation(given.collation, check);
    return orderKeyOf(check.column(given.column, schema), isDescending(given.direction, check), own);
  });
  if (order.length === 0) check.fail("invalid_argument", "No key is named.", 'Give one such as "name", or a list.');
  return order;
}

/** A name, a list of names or pairs, or a map from the flow's names to the second input's. */
export function checkPairings(given: unknown, check: StepCheck, owner: string, { isOrdered = true } = {}): Pairing[] {
  const list = typeof given === "string" ? [given] : (given ?? []);
  return check
    .pairs(!isOrdered && isRecord(list) ? Object.entries(list) : list, "columns")
    .map(([name, reference]) => ({ name, reference: check.column(reference, check.inputs[1], owner) }));
}

export function checkKeyPairs(on: unknown, check: StepCheck, owner: string, { isOrdered = false } = {}): Pairing[] {
  const keys = checkPairings(on, check, owner, { isOrdered });
  if (keys.length === 0) check.fail("invalid_option", "No key column is named.", 'Write { on: "customer_id" }.');
  for (const { name, reference } of keys) {
    const { type } = check.column(name);
    const kinds = [type.kind, reference.type.kind];
    if (kinds[0] === kinds[1] || kinds.every((kind) => EXACT_NUMBERS.includes(kind))) continue;
    const reason = `The key ${JSON.stringify(name)} is ${describeType(type)}, but ${owner}'s is ${describeType(reference.type)}.`;
    check.fail("type_mismatch", reason, "Declare both with one type, or convert one.", name);
  }
  return keys;
}
