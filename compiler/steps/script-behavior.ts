// What the steps that run on the script operator share. They may wait, so they have no generated code.
import type { Schema } from "../../dsl/columns/column-type.js";
import { type HookName, makesRows, type ScriptSettings } from "../../runtime/operators/script/settings.js";
import type { GuardedColumn } from "../../runtime/plan/guarded-column.js";
import { type Behavior, type Callback, namesOf } from "../graph/graph.js";
import { inputOfRejects, withColumns, withRejects } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";

/** One output: the input's columns that it passes on, and those that the script gives. */
export interface Output {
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

export const isClosure = ({ analysis }: Callback) => analysis.closureReason !== undefined;
