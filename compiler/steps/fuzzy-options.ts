// What fuzzyLookup and fuzzyGrouping both take.
import { type Column, describeType } from "../../dsl/columns/column-type.js";
import { isRecord } from "../../dsl/flow/step-node.js";
import { FUZZY_SCORERS } from "../../dsl/steps/fuzzy-types.js";
import type { GivenOptions } from "../../dsl/steps/nodes.js";
import { Ref } from "../../dsl/workflow/ref.js";
import type { Compared, Comparison, FuzzyColumn } from "../../runtime/operators/fuzzy/settings.js";
import { showValue } from "../../runtime/values/problem.js";
import type { StepCheck } from "../graph/step-check.js";
import { checkKeyPairs } from "./key-options.js";

export const FUZZY_OPTIONS = ["on", "minSimilarity", "scorer", "delimiters", "exhaustive"];
const SCORING_OPTIONS = ["weight", "minSimilarity", "scorer", "numerals"];
const DEFAULT_MIN_SIMILARITY = 0.6;

export const scoreColumn = (name: string): Column => ({ name, type: { kind: "float", bits: 64, nullable: false } });

/** It also puts `minSimilarity`, which may be a Ref, in the step's `using`. */
export function checkComparison(options: GivenOptions, check: StepCheck): Comparison {
  const { on, delimiters, minSimilarity = DEFAULT_MIN_SIMILARITY } = options;
  const exact: Compared[] = [];
  const fuzzy: FuzzyColumn[] = [];
  const pairs = check.pairs(typeof on === "string" ? [on] : (on ?? []), "columns");
  for (const [name, given] of pairs) {
    const own = isRecord(given) ? given : {};
    const reference = isRecord(given) ? (own.reference ?? name) : given;
    const isExact = check.flag("exact", own.exact ?? false);
    const pair = { name: check.column(name).name, reference: checkReference(name, reference, isExact, check) };
    check.options([...(check.inputs.length > 1 ? ["reference"] : []), "exact", ...SCORING_OPTIONS], own);
    if (isExact) exact.push(checkExact(pair, own, check));
    else fuzzy.push({ ...pair, ...checkScoring(own, options, check) });
  }
  if (fuzzy.length === 0) check.fail("invalid_option", "No column is compared fuzzily.", 'Write { on: "name" }.');
  check.distinct(pairs.map(([name]) => check.column(name)));
  if (delimiters !== undefined && (typeof delimiters !== "string" || !delimiters.isWellFormed()))
    check.refuseOption("delimiters", delimiters, 'Give text such as " ,;".');
  check.using = Object.freeze({
    minSimilarity: minSimilarity instanceof Ref ? minSimilarity : checkFraction(minSimilarity, check),
  });
  const favoursRareValues = fuzzy.length > 1 && pairs.every(([, given]) => Object(given).weight === undefined);
  return { exact, fuzzy, delimiters, favoursRareValues, exhaustive: check.flag("exhaustive") };
}

function checkReference(name: string, given: unknown, isExact: boolean, check: StepCheck): string {
  const own = check.column(name);
  const hasReference = check.inputs.length > 1;
  if (!hasReference && given !== name)
    check.fail(
      "invalid_option",
      `The column ${showValue(name)} takes options, not ${showValue(given)}.`,
      "Write { weight: 2 }, or {}.",
      name,
    );
  const reference = hasReference ? check.column(given, check.inputs[1], "the reference") : own;
  if (hasReference && isExact) checkKeyPairs([[name, given]], check, "the reference");
  for (const column of isExact ? [] : [own, reference].filter(({ type }) => type.kind !== "string")) {
    const reason = `The column ${showValue(column.name)} is ${describeType(column.type)}, and only text can be compared fuzzily.`;
    check.fail("type_mismatch", reason, "Give it { exact: true }, or convert it to text.", column.name);
  }
  return reference.name;
}

function checkExact(pair: Compared, own: GivenOptions, check: StepCheck): Compared {
  for (const option of SCORING_OPTIONS.filter((name) => own[name] !== undefined))
    check.fail("invalid_option", `An exact column takes no ${option}.`, "Leave one of the two out.", pair.name);
  return pair;
}

function checkScoring(
  { weight = 1, minSimilarity = 0, scorer, numerals }: GivenOptions,
  step: GivenOptions,
  check: StepCheck,
) {
  if (typeof weight !== "number" || !(weight >= 1e-6 && weight <= 1e6))
    check.refuseOption("weight", weight, "Give a number from 0.000001 to 1000000.");
  return {
    weight,
    minSimilarity: checkFraction(minSimilarity, check),
    scorer: check.choice("scorer", FUZZY_SCORERS, scorer ?? step.scorer),
    numerals: numerals === undefined ? undefined : check.choice("numerals", ["leading", "trailing", "both"], numerals),
  };
}

function checkFraction(given: unknown, check: StepCheck): number {
  if (typeof given === "number" && given >= 0 && given <= 1) return given;
  return check.refuseOption("minSimilarity", given, "Give a number from 0 to 1.");
}
