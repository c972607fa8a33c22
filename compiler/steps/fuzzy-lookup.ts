// Its rows wait for other threads, so it runs on the script operator, a batch at a time.
import type { NodeOf } from "../../dsl/steps/nodes.js";
import { Ref } from "../../dsl/workflow/ref.js";
import { CONFIDENCE, SIMILARITY, similarityColumnOf } from "../../runtime/operators/fuzzy/settings.js";
import type { Assembly, Streams } from "../graph/assembly.js";
import { nullable } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";
import { checkComparison, FUZZY_OPTIONS, scoreColumn } from "./fuzzy-options.js";
import { checkAdded } from "./lookup.js";
import { scriptBehavior } from "./script-behavior.js";
import { keptReference, takingFromTable } from "./table.js";

const MOST_MATCHES = 1000;
/** The threads are idle between batches, so a batch gives about this many rows. */
const ROWS_OF_A_BATCH = 8192;

export function describeFuzzyLookup({ options }: NodeOf<"fuzzyLookup">, check: StepCheck, assembly: Assembly): Streams {
  check.options([...FUZZY_OPTIONS, "add", "replace", "maxMatches", "noMatch", "onError", "index", "staleIndex"]);
  const comparison = checkComparison(options, check);
  const compared = [...comparison.fuzzy, ...comparison.exact];
  const noMatch = check.choice("noMatch", ["null", "redirect", "fail"]);
  const onError = check.failOrRedirect();
  const maxMatches = check.count("maxMatches", 1) ?? 1;
  if (maxMatches > MOST_MATCHES) check.refuseOption("maxMatches", maxMatches, `Give at most ${MOST_MATCHES}.`);
  const staleIndex = check.choice("staleIndex", ["refresh", "fail"]);
  checkIndex(options.index, check);

  const added = checkAdded(options.add, check);
  const scores = [SIMILARITY, CONFIDENCE, ...comparison.fuzzy.map(similarityColumnOf)];
  if (!check.flag("replace"))
    for (const name of scores) check.newName(name, "Rename that one first, or set replace: true.");
  const columns = check
    .distinct([...added.map((column) => (noMatch === "null" ? nullable(column) : column)), ...scores.map(scoreColumn)])
    .map(({ name, type }) => ({ name, type, onError }));
  const stored = [...new Set([...compared.map(({ reference }) => reference), ...added.map(({ from }) => from)])];
  const reference = keptReference(
    stored.map((name) => ({ ...check.column(name, check.inputs[1]), from: name })),
    assembly,
    "reference for",
  );
  const gives = maxMatches === 1 && noMatch !== "redirect" ? "columns" : "named rows";
  const settings = { ...comparison, table: reference.waitsFor, added, maxMatches, noMatch, staleIndex, gives } as const;
  const unmatched = noMatch === "redirect" ? [{ port: "noMatch", kept: check.input, columns: [] }] : [];
  const behavior = scriptBehavior(
    {
      gives,
      outputs: [{ port: "main", kept: check.input, columns }, ...unmatched],
      reads: compared.map(({ name }) => name),
      onError,
      concurrency: 1,
      batchSize: Math.ceil(ROWS_OF_A_BATCH / Math.sqrt(maxMatches)),
      builtIn: () => ({ kind: "fuzzyLookup", ...settings }),
    },
    check,
  );
  const notes = [
    comparison.exhaustive
      ? "scores every reference row, on all threads"
      : "searches an index of the reference, on all threads",
  ];
  const effects = { canFail: true, varies: options.index === undefined ? undefined : "keeps an index in a file" };
  const derivationOf = takingFromTable(added);
  return assembly.add("fuzzyLookup", [assembly.inputs[0]], { ...behavior, ...reference, effects, derivationOf, notes });
}

function checkIndex(index: unknown, check: StepCheck): void {
  if (index === undefined) return;
  if (!(index instanceof Ref) && (typeof index !== "string" || index === ""))
    check.refuseOption("index", index, "Give a file's path.");
  check.using = Object.freeze({ ...check.using, index });
}
