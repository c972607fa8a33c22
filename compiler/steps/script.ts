import type { OnError } from "../../dsl/columns/column-type.js";
import { Expression } from "../../dsl/steps/expression.js";
import { branchPort, type GivenOptions, type NodeOf } from "../../dsl/steps/nodes.js";
import { type HookName, makesRows } from "../../runtime/operators/script/settings.js";
import type { Behavior, Callback } from "../graph/graph.js";
import type { StepCheck } from "../graph/step-check.js";
import { isClosure, type Output, type Script, scriptBehavior } from "./script-behavior.js";

const HOOKS = ["row", "start", "end", "close"] as const;

export function describeScript({ columns, definition }: NodeOf<"script">, check: StepCheck): Behavior {
  const isSource = check.inputs.length === 0;
  if (definition === undefined) {
    check.fail(
      "invalid_argument",
      "The script has no function for its rows.",
      "Write .script(columns, callback), or .script({ columns, row }).",
    );
  }
  check.options(["onError", ...(columns === undefined ? ["name"] : []), ...(isSource ? [] : ["concurrency"])]);
  const onError = isSource ? check.choice("onError", ["fail", "null"]) : check.onError();
  const given = (
    typeof definition === "object" && definition !== null && !(definition instanceof Expression)
      ? definition
      : { row: definition }
  ) as GivenOptions;
  const shapes = columns === undefined ? ["columns", "outputs", ...(isSource ? [] : ["keep"])] : [];
  const names = isSource ? ["start", "rows", "close"] : HOOKS;
  check.options([...names, ...shapes], given);
  const hooks = checkHooks(given, isSource, check);
  const outputs =
    columns === undefined
      ? checkOutputs(given, onError, check)
      : [{ port: "main", kept: check.input, columns: check.distinctOrNone(check.declaredColumns(columns, onError)) }];
  const gives = columns === undefined ? kindOfRows(given, outputs) : "columns";
  if (gives === "nothing" && (isSource || onError === "null" || given.keep !== undefined)) {
    check.fail("no_columns", "The script has no output.", "Declare its columns, as in columns: { id: t.int() }.");
  }
  const redirected = outputs.flatMap((output) => output.columns).find((column) => column.onError === "redirect");
  if (isSource && redirected) {
    check.fail(
      "invalid_option",
      "A script that is a source has no rejects.",
      "Read its rows with source(rows(...)), which has.",
      redirected.name,
    );
  }
  return scriptBehavior(
    {
      gives,
      outputs,
      hooks,
      onError,
      reads: hooks.get("row")?.analysis.reads ?? [],
      concurrency: check.count("concurrency", 1) ?? 1,
      hasTail: makesRows(gives) && hooks.has("end") && given.keep === undefined,
    },
    check,
  );
}

function kindOfRows(given: GivenOptions, outputs: readonly Output[]): Script["gives"] {
  if (outputs.length === 0) return "nothing";
  return given.outputs === undefined ? "rows" : "named rows";
}

/** A source's `rows` is the end hook of a script that has no input. */
function checkHooks(given: GivenOptions, isSource: boolean, check: StepCheck): Map<HookName, Callback> {
  const hooks = new Map<HookName, Callback>();
  for (const name of HOOKS) {
    const key = isSource && name === "end" ? "rows" : name;
    const hook = given[key];
    if (hook === undefined && key !== (isSource ? "rows" : "row")) continue;
    const callback =
      name === "row" && hook !== undefined
        ? check.callback(hook, { allowAsync: true, hasState: given.start !== undefined })
        : check.hook(`The script's ${key}`, hook);
    // A method may use `this`, which makes it a closure.
    hooks.set(name, isClosure(callback) ? { ...callback, function: callback.function?.bind(given) } : callback);
  }
  return hooks;
}

function checkOutputs({ columns, outputs, keep }: GivenOptions, onError: OnError, check: StepCheck): Output[] {
  if (columns !== undefined && outputs !== undefined) {
    check.fail(
      "invalid_argument",
      "The script has both columns and outputs.",
      "Give columns for one output, or outputs for several.",
    );
  }
  const kept = [keep ?? []].flat().map((name) => check.column(name));
  const named = outputs === undefined ? [] : check.entries(outputs, "outputs");
  check.branchNames(
    named.map(([name]) => name),
    ["errors"],
    "output",
  );
  const ports =
    columns === undefined ? named.map(([name, own]) => [branchPort(name), own] as const) : [["main", columns] as const];
  return ports.map(([port, own]) => {
    const declared = check.declaredColumns(own, onError);
    check.distinct([...kept, ...declared]);
    return { port, kept, columns: declared };
  });
}
