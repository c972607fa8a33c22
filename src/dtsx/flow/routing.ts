// The components that send rows apart, or count them.
import { unmapped } from "../findings.js";
import { assignment } from "../tasks/assignments.js";
import { formulaOf } from "../values/formula.js";
import { BOOLEAN, columnCode, INTEGER } from "../values/types.js";
import { js, member, type Value } from "../write/code.js";
import { camelCase, Names } from "../write/names.js";
import { expressionOf } from "./columns.js";
import { dispositionOf, idIn, isSynchronous, lineageIn, type Part } from "./part.js";
import { giveRejects, withRejects } from "./rejects.js";

export function multicast(part: Part): void {
  const outputs = part.outputs.filter((output) => part.isConnected(output));
  const stream = outputs.length > 1 ? part.hold(part.input) : part.input;
  for (const output of outputs.length > 0 ? outputs : [undefined]) part.give(output, stream);
}

/** Every step runs on all threads anyway, so the first path takes all the rows. */
export function distributor(part: Part): void {
  part.note("All its rows take its first path, as SSIS's do when they fit in one buffer.");
  part.give(
    part.outputs.find((output) => part.isConnected(output)),
    part.input,
  );
}

export function conditionalSplit(part: Part): void {
  const { input, scope } = part;
  const names = new Names("", ["otherwise", "errors"]);
  const cases = part.outputs
    .filter((output) => !output.flag("IsDefaultOut"))
    .sort((one, other) => one.number("EvaluationOrder") - other.number("EvaluationOrder"))
    .map((output) => {
      const [disposition, text] = [dispositionOf(output, "error"), expressionOf(output)];
      const wanted = {
        result: BOOLEAN,
        columns: input,
        cuts: dispositionOf(output, "truncation") === "ignore",
        locale: part.locale,
      };
      return {
        output,
        disposition,
        formula: formulaOf(text, scope, wanted),
        name: names.fresh(camelCase(output.name, "case")),
      };
    });
  const otherwise = part.outputs.find((output) => output.flag("IsDefaultOut"));
  if (cases.length === 0) {
    part.give(otherwise, input);
    return;
  }
  const redirects = cases.some(({ disposition }) => disposition === "redirect");
  if (redirects && cases.some(({ disposition }) => disposition === "fail"))
    unmapped("Some of its cases redirect errors, and others fail.");
  const using = new Map(cases.flatMap(({ formula }) => [...(formula.using ?? [])]));
  let tested = input.using(using);
  const conditions = new Map<string, Value>();
  for (const { name, formula, disposition } of cases) {
    const result = tested.freshName(name);
    // A case whose failure is ignored is false if it is null or cannot be worked out.
    if (disposition === "ignore")
      tested = tested.adding(result, "derive", result, columnCode(BOOLEAN), formula.code, { onError: "null" });
    conditions.set(name, disposition === "ignore" ? js`(row) => ${member(js`row`, result)} === true` : formula.code);
  }
  const [split, rejects] = withRejects(
    part,
    tested.step("conditionalSplit", conditions, { name: part.name, onError: redirects ? "redirect" : undefined }),
    tested,
  );
  for (const { output, name } of [...cases, { output: otherwise, name: "otherwise" }])
    part.give(output, tested.asOutputOf(split, name));
  giveRejects(part, redirects ? [rejects] : [], "derivation");
}

export function rowCount(part: Part): void {
  const variable = part.scope.variable(part.element.get("VariableName") ?? "").setIn(part.scope);
  const counted = part.hold(part.input.step("rowCount"));
  part.afterwards.push(assignment(variable, { type: INTEGER, code: member(counted.code, "count") }));
  part.give(part.output, counted);
}

export function sampling(part: Part): void {
  const selected = part.outputs.find((output) => output.flag("Selected")) ?? part.output;
  const other = part.outputs.find((output) => output !== selected);
  const isExact = !isSynchronous(selected);
  const options = {
    seed: part.count("SamplingSeed") || undefined,
    unselected: part.isConnected(other) ? "redirect" : undefined,
  };
  if (options.seed) part.note("Its seed selects other rows than it does in SSIS.");
  const step = part.input
    .step(isExact ? "rowSampling" : "percentageSampling", part.count("SamplingValue"), options)
    .named(part.name);
  const sample = options.unselected ? part.hold(step) : step;
  for (const output of options.unselected ? [selected, other] : [selected]) {
    const stream = output === selected ? sample : part.input.asOutputOf(sample, "unselected");
    const copies = output
      ?.all("outputColumn")
      .map((column) => [lineageIn(column), part.input.byLineage(idIn(column, "InputColumnLineage"))] as const);
    part.give(output, stream.knowing(copies ?? [], isExact));
  }
}
