import { describeType } from "../../dsl/columns/column-type.js";
import { didYouMean } from "../../dsl/did-you-mean.js";
import type { CharacterOperation } from "../../dsl/steps/character-map-types.js";
import type { GivenOptions, NodeOf } from "../../dsl/steps/nodes.js";
import { CHARACTER_OPERATIONS, type CharacterMapPlan } from "../../runtime/conversions/character-map.js";
import { knownLocale } from "../../runtime/conversions/locale.js";
import { loadScriptTables } from "../../runtime/conversions/script-tables.js";
import { showValue } from "../../runtime/values/problem.js";
import { code, data } from "../codegen/code.js";
import type { Behavior, EmitContext } from "../graph/graph.js";
import type { StepCheck } from "../graph/step-check.js";
import { describeChange, resultName, resultType, textOption } from "./changed-column.js";

const CASES: readonly CharacterOperation[] = ["lowercase", "uppercase"];

/** SSIS's rules: no operation on one side goes with one on the other. */
const EXCLUSIONS: readonly (readonly (readonly CharacterOperation[])[])[] = [
  [["lowercase"], ["uppercase"]],
  [["hiragana"], ["katakana"]],
  [["halfWidth"], ["fullWidth"]],
  [["simplifiedChinese"], ["traditionalChinese"]],
  [CASES, ["hiragana", "katakana", "halfWidth", "fullWidth"]],
];

export function describeCharacterMap(node: NodeOf<"characterMap">, check: StepCheck): Behavior {
  const { options } = node;
  check.options(["as", "locale", "length", "onError", "onTruncation"]);
  const source = check.column(node.column);
  if (source.type.kind !== "string") {
    const reason = `The column ${showValue(source.name)} is ${describeType(source.type)}, and only text has characters.`;
    return check.fail("type_mismatch", reason, "Convert it to t.string() first.", source.name);
  }
  const operations = checkOperations(node.operations, check);
  const onError = check.onError();
  const modes = ["fail", "redirect", "null", "cut"] as const;
  const onTruncation = options.onTruncation === undefined ? onError : check.choice("onTruncation", modes);
  const maxLength = options.length === undefined ? source.type.maxLength : checkLength(options.length, check);
  const locale = checkLocale(operations, options, check);
  const plan: CharacterMapPlan = { operations, locale, maxLength, cuts: onTruncation === "cut" };
  const result = {
    name: resultName(source, options, check),
    type: resultType({ kind: "string", maxLength, nullable: false }, source, [onError, onTruncation]),
  };

  const changer = ({ segment, step }: EmitContext) =>
    code`${segment.use("conversions")}.characterMapperOf(${data(plan)}, ${segment.use("usingOf")}(${step.id}).scriptTables)`;
  return {
    ...describeChange({ source, result, onError, onTruncation, changer }, check),
    runValues: async () => ({ scriptTables: await loadScriptTables(operations) }),
  };
}

function checkOperations(given: unknown, check: StepCheck): CharacterOperation[] {
  const operations = [given].flat() as CharacterOperation[];
  if (operations.length === 0)
    check.fail("invalid_argument", "No operation is named.", 'Give one such as "uppercase".');
  for (const unknown of operations.filter((operation) => !CHARACTER_OPERATIONS.includes(operation))) {
    const hint = didYouMean(typeof unknown === "string" ? unknown : "", CHARACTER_OPERATIONS);
    check.fail("invalid_argument", `There is no operation ${showValue(unknown)}.`, hint);
  }
  for (const sides of EXCLUSIONS) {
    const clash = sides.map((side) => side.find((operation) => operations.includes(operation)));
    if (clash.includes(undefined)) continue;
    const reason = `The operations ${clash.map(showValue).join(" and ")} exclude each other.`;
    check.fail("invalid_argument", reason, "Choose one, or apply them in two steps.");
  }
  if (operations.includes("linguisticCasing") && !CASES.some((operation) => operations.includes(operation))) {
    const hint = 'Add "lowercase" or "uppercase".';
    check.fail("invalid_argument", 'The operation "linguisticCasing" does nothing without a change of case.', hint);
  }
  return operations;
}

function checkLocale(operations: readonly CharacterOperation[], options: GivenOptions, check: StepCheck) {
  const locale = textOption("locale", options, "tr-TR", check);
  if (operations.includes("linguisticCasing") !== (locale !== undefined)) {
    const hint = 'Write ["uppercase", "linguisticCasing"] with { locale: "tr-TR" }, or leave out both.';
    check.fail("invalid_option", 'The operation "linguisticCasing" and the option locale need each other.', hint);
  }
  if (locale !== undefined) check.settings(() => knownLocale(locale));
  return locale;
}

function checkLength(length: unknown, check: StepCheck): number | undefined {
  if (length === Infinity) return undefined;
  if (typeof length === "number" && Number.isSafeInteger(length) && length >= 1) return length;
  const hint = "Give a whole number from 1 up, or Infinity for no limit.";
  return check.refuseOption("length", length, hint);
}
