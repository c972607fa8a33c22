// The options that a dimension's router and its destination share.
import type { DimensionOptions } from "../../dsl/endpoints/dimension-options.js";
import { attributesOf, type DimensionShape } from "../../runtime/plan/dimension.js";
import { showValue } from "../../runtime/values/problem.js";
import type { StepCheck } from "../graph/step-check.js";

export const DIMENSION_OPTIONS = [
  "key",
  "fixed",
  "type1",
  "type2",
  "current",
  "start",
  "end",
  "openEnd",
  "inferred",
  "surrogateKey",
];

export const TIME_KINDS: readonly string[] = ["date", "timestamp", "timestampOffset"];

export const checkNames = (given: unknown, check: StepCheck): string[] =>
  [given ?? []].flat().map((name) => check.name(name));

/** The columns that say what a version is, and not what its member is. */
export const markersOf = ({ current, period, inferred, surrogateKey }: DimensionShape): string[] =>
  [period?.start, period?.end, current?.column, inferred?.column, surrogateKey].filter((name) => name !== undefined);

/** @param others More columns that must have no other part in it. */
export function checkDimension(
  options: DimensionOptions,
  check: StepCheck,
  others: readonly string[] = [],
): DimensionShape {
  const [key, fixed, type1, type2] = [options.key, options.fixed, options.type1, options.type2].map((names) =>
    checkNames(names, check),
  );
  const shape = {
    key,
    fixed,
    type1,
    type2,
    current: checkCurrent(options.current, check),
    period: checkPeriod(options, check),
    inferred: checkInferred(options.inferred, check),
    surrogateKey: options.surrogateKey === undefined ? undefined : check.name(options.surrogateKey),
  };
  if (key.length === 0) check.fail("invalid_option", "No key column is named.", 'Write { key: "customer_id" }.');
  if (attributesOf(shape).length === 0)
    check.fail("invalid_option", "No attribute is named.", "List some columns as fixed, type1 or type2.");
  if (type2.length > 0 && !shape.current && !shape.period) {
    const hint = 'Add current: "is_current", or start: "valid_from" and end: "valid_to".';
    check.fail("invalid_option", "Type 2 attributes need a way to tell the current version.", hint);
  }
  const all = [...key, ...attributesOf(shape), ...markersOf(shape), ...others];
  for (const name of all.filter((name, index) => all.indexOf(name) < index))
    check.fail("invalid_option", `The column ${showValue(name)} is named twice.`, "Give it one part to play.", name);
  return shape;
}

function checkCurrent(given: DimensionOptions["current"], check: StepCheck): DimensionShape["current"] {
  if (given === undefined) return undefined;
  if (typeof given !== "object" || given === null) return { column: check.name(given), yes: true, no: false };
  check.options(["column", "yes", "no"], given);
  const { column, yes, no } = given;
  const isFlag = (value: unknown) => ["string", "number", "boolean"].includes(typeof value);
  if (isFlag(yes) && (no === null || isFlag(no)) && yes !== no) return { column: check.name(column), yes, no };
  const hint = 'Write current: { column: "status", yes: "Current", no: "Expired" }.';
  return check.fail("invalid_option", "The option current needs two different values.", hint);
}

function checkPeriod({ start, end, openEnd }: DimensionOptions, check: StepCheck): DimensionShape["period"] {
  if (start === undefined && end === undefined && openEnd === undefined) return undefined;
  if (start === undefined || end === undefined)
    check.fail("invalid_option", "A version's period needs both start and end.", "Name a column for each.");
  return { start: check.name(start), end: check.name(end), openEnd: openEnd?.toString() };
}

function checkInferred(given: DimensionOptions["inferred"], check: StepCheck): DimensionShape["inferred"] {
  if (given === undefined) return undefined;
  if (typeof given === "string") return { column: check.name(given) };
  if (given?.allNull === true) return {};
  const hint = "Name a boolean column, or write inferred: { allNull: true }.";
  return check.refuseOption("inferred", given, hint);
}
