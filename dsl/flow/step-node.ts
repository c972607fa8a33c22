import type { CallSite } from "../call-site.js";
import { CompileError } from "../errors.js";
import type { GivenOptions, Link, StepArguments, StepKind, StepNode } from "../steps/nodes.js";
import { describeValue } from "../values/describe-value.js";

/** The options that may hold a function, which is given a side output and returns where it goes. */
export const SIDE_OUTPUTS = { onError: "errors", noMatch: "noMatch", unselected: "unselected" } as const;

export function stepNode<Kind extends StepKind>(
  kind: Kind,
  args: StepArguments[Kind],
  inputs: readonly Link[],
  options: GivenOptions | undefined,
  using: StepNode["using"],
  site: CallSite,
): StepNode {
  if (options !== undefined && !isRecord(options)) {
    const reason = `A step's options are an object, not ${describeValue(options)}.`;
    throw new CompileError({ code: "invalid_argument", reason, location: site.location });
  }
  return Object.freeze({
    ...args,
    kind,
    inputs,
    options: redirected(options),
    using,
    attached: [],
    site,
  }) as StepNode;
}

/** To the compiler, a function that routes a side output is a request for that output. */
function redirected(options: GivenOptions | undefined): GivenOptions {
  const routed = Object.keys(SIDE_OUTPUTS).filter((option) => typeof options?.[option] === "function");
  return Object.freeze({ ...options, ...Object.fromEntries(routed.map((option) => [option, "redirect"])) });
}

/** An object of named values, as opposed to a list, a Map or a Set. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !(Symbol.iterator in value);
}

/** The names in an object, or in a list of pairs. */
export const namesIn = (named: object): string[] =>
  Array.isArray(named) ? named.map((pair) => pair?.[0]) : Object.keys(named ?? {});
