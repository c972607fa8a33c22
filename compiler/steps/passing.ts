// The steps that leave every row as it is.
import type { Schema } from "../../dsl/columns/column-type.js";
import type { NodeOf } from "../../dsl/steps/nodes.js";
import { ErrorRoute } from "../codegen/error-route.js";
import type { Behavior } from "../graph/graph.js";
import { inputOfRejects, withRejects } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";

export function passing(schema: Schema): Behavior {
  return {
    outputs: { main: schema },
    blocking: "non-blocking",
    effects: {},
    callbacks: [],
    changes: [],
    needs: (wanted) => wanted("main"),
    emit: (_, [input]) => ({ main: input }),
  };
}

/** Every step counts its rows, so this one need only be found again. */
export function describeRowCount(node: NodeOf<"rowCount">, check: StepCheck): Behavior {
  return { ...passing(check.input), counts: node };
}

/** It keeps the outputs of the step that it stands in for, and rejects nothing. */
export function describeSkipped(_node: NodeOf<"skipped">, check: StepCheck): Behavior {
  return {
    ...passing(check.input),
    outputs: withRejects({ main: check.input }, check, [check.onError()]),
    needs: (wanted) => [...wanted("main"), ...inputOfRejects(wanted)],
    emit: ({ segment, step }, [input]) => ({ main: input, ...new ErrorRoute(segment, step, input).outputs() }),
  };
}

/** A multicast is only what its branches hang on, and a viewer does nothing until ../graph/taps.ts opens it. */
export function describePassing(_node: NodeOf<"multicast" | "viewer">, check: StepCheck): Behavior {
  return passing(check.input);
}
