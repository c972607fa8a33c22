import type { Schema } from "../../dsl/columns/column-type.js";
import type { ReferenceUse, StepNode } from "../../dsl/steps/nodes.js";
import type { StepId } from "../../runtime/plan/plan.js";
import { type Behavior, type Edge, edgeKey, namesOf, type Step } from "./graph.js";
import type { Order } from "./order.js";
import { orderAfter } from "./order-after.js";
import type { StepCheck } from "./step-check.js";
import type { TableKey } from "./table-key.js";

/** The rows of one output, as the steps that read it see them. */
export interface Stream {
  readonly edge: Edge;
  readonly schema: Schema;
  readonly order: Order;
  /** Set if the rows are a cache's, which can only be looked up. */
  readonly key?: TableKey;
  /** Set for a lookup's table or query, whose every column has a problem column too. */
  readonly reference?: ReferenceUse;
}

/** A step's outputs by port. */
export type Streams = ReadonlyMap<string, Stream>;

/** Adds the steps that one declared step becomes. Most become one, and their descriptions need not know of this. */
export class Assembly {
  readonly inputs: readonly Stream[];
  /** Whether its rows go on to a union, whose order depends on which steps count as sources. */
  readonly reachesUnion: boolean;
  readonly #steps: Step[];
  readonly #check: StepCheck;
  readonly #declared: { kind: StepNode["kind"]; node: StepNode; steps: StepId[]; outputs: Record<string, Edge> };

  constructor(steps: Step[], node: StepNode, check: StepCheck, inputs: readonly Stream[], reachesUnion: boolean) {
    this.inputs = inputs;
    this.reachesUnion = reachesUnion;
    this.#steps = steps;
    this.#check = check;
    this.#declared = { kind: node.kind, node, steps: [], outputs: {} };
  }

  /** @param role For all steps but the one that takes the rows that a report counts as coming in. */
  add(kind: Step["kind"], inputs: readonly Stream[], behavior: Behavior, role?: string): Streams {
    const id = this.#steps.length;
    const { stepName: name, location, using } = this.#check;
    // Frozen here, so that immer does not walk every column of every step to do it.
    for (const schema of Object.values(behavior.outputs)) Object.freeze(schema);
    this.#declared.steps.push(id);
    this.#steps.push({
      id,
      kind,
      role,
      name,
      location,
      using,
      declared: this.#declared,
      inputs: inputs.map(({ edge }) => edge),
      behavior: Object.freeze(behavior),
      calls: behavior.callbacks.map(({ analysis }) => ({ closureReason: analysis.closureReason })),
      live: behavior.outputs,
      reads: Object.freeze([...new Set(behavior.needs((port) => namesOf(behavior.outputs[port] ?? [])))]),
    });
    return new Map(
      Object.entries(behavior.outputs).map(([port, schema]) => [
        port,
        { edge: { step: id, port }, schema, order: orderAfter(behavior, port, inputs[0]?.order ?? []) },
      ]),
    );
  }

  /** Like `add`, for a step with one output. */
  through(...step: Parameters<Assembly["add"]>): Stream {
    return [...this.add(...step).values()][0];
  }

  /** Like `through`, unless a step with that input and the behavior's signature is there already. */
  shared(kind: Step["kind"], input: Stream, behavior: Behavior, role: string): Edge {
    const isTwin = (step: Step) =>
      step.behavior.signature === behavior.signature &&
      step.kind === kind &&
      edgeKey(step.inputs[0]) === edgeKey(input.edge);
    const twin = this.#steps.find(isTwin);
    return twin
      ? { step: twin.id, port: Object.keys(behavior.outputs)[0] }
      : this.through(kind, [input], behavior, role).edge;
  }

  /** Notes which outputs are the declared step's. */
  expose(outputs: Streams): Streams {
    for (const [port, { edge }] of outputs) this.#declared.outputs[port] = edge;
    return outputs;
  }
}

export const asMain = (stream: Stream): Streams => new Map([["main", stream]]);
