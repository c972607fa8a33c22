import type { Schema } from "../../dsl/columns/column-type.js";
import type { GivenOptions, NodeOf } from "../../dsl/steps/nodes.js";
import { listed } from "../../dsl/wording.js";
import { isProblemColumn } from "../../runtime/batch/reference-columns.js";
import { RECORD_POSITION } from "../../runtime/kernels/assembly/layout.js";
import { AMBIGUOUS } from "../../runtime/operators/table/table-layout.js";
import { showValue } from "../../runtime/values/problem.js";
import { type Code, code, join } from "../codegen/code.js";
import { ErrorRoute } from "../codegen/error-route.js";
import { type Row, withValues } from "../codegen/row.js";
import type { Assembly, Streams } from "../graph/assembly.js";
import { type Behavior, namesOf } from "../graph/graph.js";
import { inputOfRejects, nullable, withColumns, withProblemColumns, withRejects } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";
import type { TableKey } from "../graph/table-key.js";
import { decoded } from "../scalars/scalar-table.js";
import { checkTableKey, KEY_OPTIONS } from "./cache.js";
import { checkKeyPairs, checkPairings, type Pairing } from "./key-options.js";
import { CACHING_OPTIONS, checkCaching } from "./lookup-caching.js";
import { emitMatch, matchValues, type TableColumn, tableBehavior, takingFromTable } from "./table.js";

const REFERENCE = "the reference";

export function describeLookup({ options }: NodeOf<"lookup">, check: StepCheck, assembly: Assembly): Streams {
  check.options(["on", "add", "replace", "noMatch", "onError", ...KEY_OPTIONS, ...CACHING_OPTIONS]);
  const [input, reference] = assembly.inputs;
  const onError = check.onError();
  const noMatch = check.choice("noMatch", ["fail", "null", "redirect"]);
  const pairs = reference.key
    ? checkCacheKey(reference.key, options, check)
    : checkKeyPairs(options.on, check, REFERENCE);
  const keyNames = pairs.map(({ name }) => name);
  const key =
    reference.key ??
    checkTableKey(
      pairs.map((pair) => pair.reference),
      options,
      check,
    );
  const added = checkAdded(options.add, check).map((column) =>
    noMatch === "null" || onError === "null" ? nullable(column) : column,
  );
  const wanted = [...new Map(added.map(({ from, type }) => [from, { name: from, type }])).values()];
  const stored = (reference.reference ? withProblemColumns(wanted) : wanted).map((column) => ({
    ...column,
    from: column.name,
  }));
  const table = reference.key
    ? reference.edge
    : assembly.shared("table", reference, tableBehavior(key, stored), "table for");
  const outputs: Record<string, Schema> = { main: withColumns(check.input, added) };
  if (noMatch === "redirect") outputs.noMatch = check.input;

  const behavior: Behavior = {
    outputs: withRejects(outputs, check, [onError]),
    blocking: "partly blocking",
    effects: { canFail: true },
    callbacks: [],
    changes: namesOf(added),
    derivationOf: takingFromTable(added),
    waitsFor: table.step,
    table: { step: table.step, needs: () => namesOf(stored) },
    needs: (wanted) => [
      ...keyNames,
      ...wanted("main").filter((name) => !added.some((column) => column.name === name)),
      ...wanted("noMatch"),
      ...inputOfRejects(wanted),
    ],

    emit(context, [input]) {
      const { segment, step } = context;
      const errors = new ErrorRoute(segment, step, input);
      const { table, match } = emitMatch(context, input, keyNames, key);
      const missed = segment.variable("missed", false);
      const useNulls = code`${match} = ${table}.nullRecord;`;
      const raise = (problem: () => Code): Code =>
        onError === "null" ? useNulls : code`${errors.raise(onError, problem())}\n${match} = 0;`;
      const ofKey = (problem: "noMatch" | "duplicateKey") => () =>
        code`${segment.use(problem)}(${errors.valuesOf(keyNames)})`;
      const onMiss = {
        fail: () => raise(ofKey("noMatch")),
        null: () => useNulls,
        redirect: () => code`${missed} = true;`,
      };
      const cases = [code`if (${match} === 0) {\n${onMiss[noMatch]()}\n}`];
      if (key.duplicates === "error")
        cases.push(
          code`if (${segment.double(match, RECORD_POSITION)} === ${AMBIGUOUS}) {\n${raise(ofKey("duplicateKey"))}\n}`,
        );
      for (const [, value] of matchValues(
        context,
        match,
        stored.filter(({ name }) => isProblemColumn(name)),
      )) {
        const problem = () => code`${segment.use("badReference")}(${decoded(segment, value)})`;
        cases.push(code`if (!(${value.isNull as Code})) {\n${raise(problem)}\n}`);
      }
      segment.add(input.guard, join(cases, " else "));

      const allMatch = noMatch !== "redirect" && onError !== "redirect";
      const main = withValues(input, matchValues(context, match, added), allMatch ? input.guard : code`${match} !== 0`);
      const unmatched: Record<string, Row> = noMatch === "redirect" ? { noMatch: { ...input, guard: missed } } : {};
      return { main, ...unmatched, ...errors.outputs() };
    },
  };
  const fetching = { on: keyNames, stored, added, noMatch, onError };
  return assembly.add("lookup", [input], {
    ...behavior,
    ...checkCaching(behavior, fetching, key, reference, options, check),
  });
}

/** The lookup's pairs, in the order of the cache's key. */
function checkCacheKey({ columns }: TableKey, options: GivenOptions, check: StepCheck): Pairing[] {
  for (const option of KEY_OPTIONS.filter((name) => options[name] !== undefined)) {
    check.fail("invalid_option", `The option ${option} belongs to the cache.`, "Set it where the cache is declared.");
  }
  for (const { name } of options.on === undefined ? columns : []) {
    check.column(
      name,
      check.input,
      "the flow, and it is the cache's key",
      `Say which column goes with it: on: { flowColumn: ${JSON.stringify(name)} }.`,
    );
  }
  const pairs = checkKeyPairs(options.on ?? namesOf(columns), check, REFERENCE);
  const ordered = columns.flatMap(({ name }) => pairs.find(({ reference }) => reference.name === name) ?? []);
  if (ordered.length === columns.length && pairs.length === columns.length) return ordered;
  const hint = "Match each of those columns once, or look up in another cache.";
  return check.fail("invalid_option", `The cache's key is ${listed(namesOf(columns).map(showValue))}.`, hint);
}

export function checkAdded(add: unknown, check: StepCheck): TableColumn[] {
  const added = checkPairings(add, check, REFERENCE).map(({ name, reference }) => ({
    name,
    type: reference.type,
    from: reference.name,
  }));
  check.distinctOrNone(added);
  const hint = "Add it under another name, as in add: { newName: referenceColumn }, or set replace: true.";
  if (!check.flag("replace")) for (const { name } of added) check.newName(name, hint);
  return added;
}
