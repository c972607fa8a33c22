import { SIDE_OUTPUTS } from "../../dsl/flow/step-node.js";
import { branchName, type Link, type StepNode } from "../../dsl/steps/nodes.js";
import { describeStep } from "../steps/registry.js";
import { Assembly, type Stream, type Streams } from "./assembly.js";
import type { Graph, Step } from "./graph.js";
import { isSameReference, isSharedReference } from "./same-reference.js";
import { StepCheck } from "./step-check.js";
import { labelOf } from "./step-label.js";

interface Built {
  readonly check: StepCheck;
  readonly outputs: Streams;
  readonly unread: Set<string>;
}

export interface GraphOptions {
  /** Lets an output lead nowhere, as when one flow's rows are collected and its siblings are of no interest. */
  readonly discardsLooseEnds?: boolean;
  /** Gives what a step is to be in its own place. It keeps its name, and must have the same outputs. */
  rewrite?(node: StepNode, name: string, inputs: readonly Stream[]): StepNode;
  /** Leaves out all but the step of this name and those that it needs. */
  readonly upTo?: string;
}

/** Checks everything that the destinations reach, and numbers it in the order that a row meets it. */
export function buildGraph(name: string, sinks: readonly Link[], options: GraphOptions = {}): Graph {
  const { nodes, givenNames } = findNodes(sinks);
  const steps: Step[] = [];
  const names = uniqueNames(nodes, givenNames);
  const beforeUnions = nodesBeforeUnions(nodes);
  const built = new Map<StepNode, Built>();

  function read({ node, port }: Link): Stream {
    const { check, outputs, unread } = built.get(node) as Built;
    unread.delete(port);
    return outputs.get(port) ?? refuseMissingOutput(check, port);
  }

  for (const written of options.upTo === undefined ? nodes : nodesUpTo(options.upTo, nodes, names)) {
    const twin = isSharedReference(written) && [...built.keys()].find((other) => isSameReference(written, other));
    if (twin) {
      built.set(written, built.get(twin) as Built);
      continue;
    }
    const [stepName, inputs] = [names.get(written) as string, written.inputs.map(read)];
    // Frozen, so that immer does not go on to freeze the user's data inside it.
    const node = Object.freeze(options.rewrite?.(written, stepName, inputs) ?? written);
    const check = new StepCheck(
      node,
      stepName,
      inputs.map(({ schema }) => schema),
    );
    const assembly = new Assembly(steps, node, check, inputs, beforeUnions.has(written));
    const described = describeStep(node, check, assembly);
    const outputs = assembly.expose("effects" in described ? assembly.add(node.kind, inputs, described) : described);
    built.set(written, { check, outputs, unread: new Set(outputs.keys()) });
  }

  if (!options.discardsLooseEnds) for (const step of built.values()) refuseLooseEnds(step);
  return { name, steps, fuses: false };
}

function nodesUpTo(name: string, nodes: ReadonlySet<StepNode>, names: ReadonlyMap<StepNode, string>): StepNode[] {
  const needed = new Set([...nodes].filter((node) => names.get(node) === name));
  for (const { inputs } of needed) for (const { node } of inputs) needed.add(node);
  return [...nodes].filter((node) => needed.has(node));
}

function nodesBeforeUnions(nodes: ReadonlySet<StepNode>): Set<StepNode> {
  const found = new Set<StepNode>();
  for (const node of [...nodes].reverse()) {
    if (node.kind === "unionAll" || found.has(node)) for (const input of node.inputs) found.add(input.node);
  }
  return found;
}

/** A repeated name gets a number. Names that the user gave are placed first, so that no default takes one. */
function uniqueNames(nodes: ReadonlySet<StepNode>, givenNames: ReadonlyMap<StepNode, string>): Map<StepNode, string> {
  const names = new Map<StepNode, string>();
  /** For each name in use, the last number that was put after it. */
  const numbers = new Map<string, number>();
  for (const node of [...nodes].sort((one, other) => Number(givenNames.has(other)) - Number(givenNames.has(one)))) {
    const wanted = givenNames.get(node) ?? labelOf(node);
    let [name, number] = [wanted, numbers.get(wanted) ?? 1];
    while (numbers.has(name)) name = `${wanted} #${++number}`;
    numbers.set(name, 1).set(wanted, number);
    names.set(node, name);
  }
  return names;
}

/** Every node after its inputs. It keeps its own stack, as a chain can be longer than the call stack is deep. */
function findNodes(sinks: readonly Link[]): { nodes: Set<StepNode>; givenNames: Map<StepNode, string> } {
  const nodes = new Set<StepNode>();
  const givenNames = new Map<StepNode, string>();
  const pending = sinks.toReversed();
  while (pending.length > 0) {
    const { node, name } = pending[pending.length - 1];
    if (name !== undefined) givenNames.set(node, name);
    const unvisited = node.inputs.filter((input) => !nodes.has(input.node));
    if (unvisited.length > 0) {
      pending.push(...unvisited.reverse());
      continue;
    }
    pending.pop();
    if (nodes.has(node)) continue;
    nodes.add(node);
    for (const input of node.inputs) if (input.name !== undefined) givenNames.set(input.node, input.name);
    pending.push(...node.attached.toReversed());
  }
  return { nodes, givenNames };
}

export function describePort(port: string): string {
  return port === "main" ? "output" : `${JSON.stringify(branchName(port))} output`;
}

function refuseMissingOutput(check: StepCheck, port: string): never {
  const name = branchName(port);
  const [option = name] = Object.entries(SIDE_OUTPUTS).find(([, output]) => output === port) ?? [];
  const hint = check.knownOptions.includes(option)
    ? `Ask for it with ${name === port ? `{ ${option}: "redirect" }` : `the option ${option}`} on that step.`
    : `Take .${name} straight from the step that has it, before chaining anything else.`;
  return check.fail("missing_output", `It has no ${describePort(port)}.`, hint);
}

function refuseLooseEnds({ check, unread }: Built): void {
  for (const port of unread) {
    const reason = `Its ${describePort(port)} leads nowhere, so those rows would vanish.`;
    check.fail(
      "unconnected_output",
      reason,
      "End it with .to(destination) or .discard(), and list that in dataFlow().",
    );
  }
}
