import type { Column } from "../../dsl/columns/column-type.js";
import type { NodeOf } from "../../dsl/steps/nodes.js";
import { similarityColumnOf } from "../../runtime/operators/fuzzy/settings.js";
import { type Behavior, namesOf } from "../graph/graph.js";
import { withColumns } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";
import { checkComparison, FUZZY_OPTIONS, scoreColumn } from "./fuzzy-options.js";

export function describeFuzzyGrouping({ options }: NodeOf<"fuzzyGrouping">, check: StepCheck): Behavior {
  check.options([...FUZZY_OPTIONS, "replace"]);
  const comparison = checkComparison(options, check);
  const { exact, fuzzy } = comparison;
  const added: Column[] = [
    ...["_key_in", "_key_out"].map((name): Column => ({ name, type: { kind: "int", nullable: false } })),
    scoreColumn("_score"),
    ...fuzzy.map(({ name }) => ({ name: `${name}_clean`, type: check.column(name).type })),
    ...fuzzy.map((column) => scoreColumn(similarityColumnOf(column))),
  ];
  check.distinct(added);
  if (!check.flag("replace"))
    for (const { name } of added) check.newName(name, "Rename that one first, or set replace: true.");
  return {
    outputs: { main: withColumns(check.input, added) },
    blocking: "blocking",
    effects: {},
    callbacks: [],
    changes: namesOf(added),
    derivationOf(column) {
      const compared = fuzzy.find((each) => [`${each.name}_clean`, similarityColumnOf(each)].includes(column));
      return compared && { how: "computed", columns: [compared.name] };
    },
    needs: (wanted) => [
      ...[...exact, ...fuzzy].map(({ name }) => name),
      ...wanted("main").filter((name) => !namesOf(added).includes(name)),
    ],
    operator: ({ layoutOf, inputLayout }) => ({
      kind: "fuzzyGrouping",
      settings: { ...comparison, added, input: inputLayout(), output: layoutOf("main") },
    }),
  };
}
