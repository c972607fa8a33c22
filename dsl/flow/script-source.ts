import { CallSite } from "../call-site.js";
import type { Columns } from "../columns/columns.js";
import type { Naming } from "../steps/naming.js";
import type { GivenOptions } from "../steps/nodes.js";
import type { Lifetime, NamedOutputs, RowsFor, ScriptFlows, Shape, ShapeCheck } from "../steps/script-types.js";
import type { Flow } from "./flow.js";
import { FlowBuilder } from "./flow-builder.js";
import type { DeclaredRow } from "./side-outputs.js";
import type { SeenValues } from "./using-values.js";

interface SourceHooks<Values, State, Result> extends Lifetime<SeenValues<Values>, State> {
  /** Gives all the rows. A generator is read only as fast as they are used. */
  rows(state: NoInfer<State>): NoInfer<Result>;
}

interface ScriptSourceOptions<Values, Mode> extends Naming {
  /** Constants and Refs for the hooks, as `.using()` takes them. */
  readonly using?: Values;
  /** What a bad value does: it stops the run (the default), or becomes null. */
  readonly onError?: Mode;
}

type ScriptFunction = <
  const C extends Columns = never,
  const Outputs extends NamedOutputs = never,
  Values extends object = object,
  State = SeenValues<Values>,
  Mode extends "fail" | "null" = "fail",
>(
  // Like a step that nulls bad values, a source must have an output.
  script: Shape<C, Outputs> &
    SourceHooks<Values, State, RowsFor<C, Outputs>> &
    NoInfer<ShapeCheck<C, Outputs, never, "null">>,
  options?: ScriptSourceOptions<Values, Mode>,
) => [C] extends [never] ? ScriptFlows<unknown, unknown, never, Outputs, Mode> : Flow<DeclaredRow<C, Mode>>;

/**
 * Starts a flow, or one for each of several outputs, with a script.
 * @example script({ columns: { n: t.int() }, *rows({ last }) { for (let n = 1; n <= last; n++) yield { n }; } }, { using: { last } })
 */
export const script = function script(definition: unknown, options?: GivenOptions) {
  return FlowBuilder.script(definition, options, new CallSite(script));
} as ScriptFunction;
