// A script may wait, so it is an operator between segments and has no generated code.
import type { OnError, Schema } from "../../dsl/columns/column-type.js";
import { Expression } from "../../dsl/steps/expression.js";
import { branchPort, type GivenOptions, type NodeOf } from "../../dsl/steps/nodes.js";
import { type HookName, makesRows, type ScriptSettings } from "../../runtime/operators/script/settings.js";
import type { GuardedColumn } from "../../runtime/plan/plan.js";
import { type Behavior, type Callback, namesOf } from "../graph/graph.js";
import { inputOfRejects, withColumns, withRejects } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";

const HOOKS = ["row", "start", "end", "close"] as const;

/** One output: the input's columns that it passes on, and those that the script gives. */
interface Output {
  readonly port: string;
  readonly kept: Schema;
  readonly columns: readonly GuardedColumn[];
}

export interface Script
  extends Pick<ScriptSettings, "gives" | "reads" | "onError" | "concurrency" | "batchSize" | "hasTail"> {
  readonly outputs: readonly Output[];
  readonly hooks?: ReadonlyMap<HookName, Callback>;
  builtIn?(step: number): ScriptSettings["builtIn"];
}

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
      : [{ port: "main", kept: check.input, columns: checkColumns(columns, onError, check) }];
  const gives =
    columns !== undefined
      ? "columns"
      : outputs.length === 0
        ? "nothing"
        : given.outputs === undefined
          ? "rows"
          : "named rows";
  if (gives === "nothing" && (isSource || onError === "null" || given.keep !== undefined)) {
    check.fail("no_columns", "The script has no output.", "Declare its columns, as in columns: { id: t.int() }.");
  }
  for (const { name } of outputs
    .flatMap((output) => output.columns)
    .filter((column) => isSource && column.onError === "redirect")) {
    check.fail(
      "invalid_option",
      "A script that is a source has no rejects.",
      "Read its rows with source(rows(...)), which has.",
      name,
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

export function scriptBehavior(
  { outputs, hooks = new Map(), builtIn, ...settings }: Script,
  check: StepCheck,
): Behavior {
  const { gives, reads, onError, hasTail } = settings;
  const declared = outputs.flatMap(({ columns }) => columns);
  const modes = [onError, check.onError(), ...declared.map((column) => column.onError)];
  const schemas = Object.fromEntries(outputs.map(({ port, kept, columns }) => [port, withColumns(kept, columns)]));
  const hasInput = check.inputs.length > 0;
  const hasRejects = hasInput && modes.includes("redirect");
  return {
    outputs: withRejects(schemas, check, hasRejects ? modes : []),
    blocking: "partly blocking",
    // Code that reaches nothing outside itself can change nothing there.
    effects: { canFail: true, hasSideEffects: [...hooks.values()].some(isClosure) },
    callbacks: [...hooks.values()],
    expands: makesRows(gives),
    hasTail,
    derivationOf: (column) => (namesOf(declared).includes(column) ? { how: "computed", columns: reads } : undefined),
    changes: hasTail ? undefined : namesOf(declared),
    needs: (wanted) => [
      ...reads,
      ...outputs.flatMap(({ port, columns }) => wanted(port).filter((name) => !namesOf(columns).includes(name))),
      ...inputOfRejects(wanted),
    ],
    operator: ({ step, layoutOf, inputLayout }) => ({
      kind: "script",
      settings: {
        ...settings,
        hooks: [...hooks.keys()],
        input: hasInput ? inputLayout() : undefined,
        outputs: outputs.map(({ port, columns }) => ({ port, columns, layout: layoutOf(port) })),
        rejects: hasRejects ? layoutOf("errors") : undefined,
        builtIn: builtIn?.(step.id),
      },
    }),
  };
}

const isClosure = ({ analysis }: Callback) => analysis.closureReason !== undefined;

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

function checkColumns(columns: unknown, onError: OnError, check: StepCheck): GuardedColumn[] {
  const declared = check.declaredColumns(columns, onError);
  if (declared.length > 0) check.distinct(declared);
  return declared;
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
    const declared = checkColumns(own, onError, check);
    check.distinct([...kept, ...declared]);
    return { port, kept, columns: declared };
  });
}
