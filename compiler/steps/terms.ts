import { type Column, describeType, type Schema } from "../../dsl/columns/column-type.js";
import type { NodeOf } from "../../dsl/steps/nodes.js";
import { TERM, TERM_SCORES } from "../../runtime/operators/terms/settings.js";
import { showValue } from "../../runtime/values/problem.js";
import { type Assembly, asMain, type Streams } from "../graph/assembly.js";
import type { StepCheck } from "../graph/step-check.js";
import { scriptBehavior } from "./script-behavior.js";
import { keptReference, takingFromTable } from "./table.js";

export function describeTermExtraction(
  { column, options }: NodeOf<"termExtraction">,
  check: StepCheck,
  assembly: Assembly,
): Streams {
  check.options(["terms", "score", "minFrequency", "maxWords", "caseSensitive", "exclude"]);
  const text = checkText(column, check).name;
  const [input, reference] = assembly.inputs;
  const exclude = reference ? [] : (options.exclude ?? []);
  const isList = Array.isArray(exclude) && exclude.every((term) => typeof term === "string");
  if (!isList || (reference && reference.schema.length !== 1)) {
    const reason = "The option exclude takes a list of terms, or a source or a flow of one column.";
    check.fail("invalid_option", reason, 'Write exclude: ["thing"], or select the column.');
  }
  const list = reference && listOfTerms(checkText(reference.schema[0].name, check, reference.schema), assembly);
  const settings = {
    text,
    exclude,
    table: list?.waitsFor,
    terms: check.choice("terms", ["nouns", "phrases", "both"]),
    score: check.choice("score", ["frequency", "tfidf"]),
    minFrequency: check.count("minFrequency", 1) ?? 2,
    maxWords: check.count("maxWords", 2) ?? 12,
    caseSensitive: check.flag("caseSensitive"),
  };
  return assembly.add("termExtraction", [input], {
    ...list,
    outputs: { main: TERM_SCORES },
    blocking: "blocking",
    effects: {},
    callbacks: [],
    order: [{ name: TERM, descending: false }],
    derivationOf: () => ({ how: "aggregated", columns: [text] }),
    needs: () => [text],
    operator: ({ layoutOf, inputLayout }) => ({
      kind: "termExtraction",
      settings: { ...settings, input: inputLayout(), output: layoutOf("main") },
    }),
  });
}

export function describeTermLookup({ options }: NodeOf<"termLookup">, check: StepCheck, assembly: Assembly): Streams {
  check.options(["text", "term", "caseSensitive", "noMatch"]);
  const text = checkText(options.text, check).name;
  const term = checkText(options.term, check, check.inputs[1]);
  const keepsUnmatched = check.choice("noMatch", ["drop", "null"]) === "null";
  const caseSensitive = check.flag("caseSensitive");
  const columns = [
    { name: TERM, type: { ...term.type, nullable: keepsUnmatched } },
    { name: "frequency", type: { kind: "int", nullable: keepsUnmatched } } as const,
  ].map(({ name, type }) => ({ name: check.newName(name, "Rename it first."), type, onError: "fail" as const }));
  const list = listOfTerms(term, assembly);
  const behavior = scriptBehavior(
    {
      gives: "rows",
      outputs: [{ port: "main", kept: check.input, columns }],
      reads: [text],
      onError: "fail",
      concurrency: 1,
      builtIn: () => ({ kind: "termLookup", table: list.waitsFor, text, caseSensitive, keepsUnmatched }),
    },
    check,
  );
  const derivationOf = takingFromTable([{ name: TERM }]);
  return asMain(
    assembly.through("termLookup", [assembly.inputs[0]], { ...behavior, ...list, effects: {}, derivationOf }),
  );
}

function checkText(name: unknown, check: StepCheck, reference?: Schema): Column {
  const column = reference ? check.column(name, reference, "the reference") : check.column(name);
  if (column.type.kind === "string") return column;
  const reason = `The column ${showValue(column.name)} is ${describeType(column.type)}, not text.`;
  return check.fail("type_mismatch", reason, "Use a t.string() column.", column.name);
}

const listOfTerms = ({ name, type }: Column, assembly: Assembly) =>
  keptReference([{ name: TERM, type, from: name }], assembly, "terms for");
