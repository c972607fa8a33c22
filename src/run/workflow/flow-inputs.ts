// What a run's footprints need to know of a data flow's sources.
import type { Graph } from "../../../compiler/graph/graph.js";
import type { Outline } from "../../../compiler/workflow/outline.js";
import type { StepNode } from "../../../dsl/steps/nodes.js";
import type { InputFile } from "../../../runtime/connectors/input-files.js";
import type { SourceConnector } from "../../../runtime/plan/connectors.js";
import type { FlowInput } from "../../../runtime/workflow/footprints.js";

const LOOKUPS = ["lookup", "fuzzyLookup", "termLookup"];

export function flowInputsOf(
  graph: Graph,
  sources: ReadonlyMap<number, SourceConnector>,
  outline: Outline,
): FlowInput[] {
  const giving = rowGiversOf(graph);
  return [...sources].map(([id, connector]) => {
    const { declared, behavior } = graph.steps[id];
    const kind = behavior.endpoint?.kind;
    const isIncremental = kind === "watermark" || (kind === "changes" && !takesRanges(outline));
    return { givesRows: giving.has(declared.node), isIncremental, files: () => filesOf(connector) };
  });
}

/** A range that has been taken is read again until it is marked as processed. */
const takesRanges = ({ plans }: Outline): boolean =>
  plans.some(({ sources }) => sources.some((spec) => spec.kind === "changes" && spec.control?.does === "takeRange"));

/** The steps whose rows can reach a destination or a command, other than by being looked up. */
function rowGiversOf({ steps }: Graph): Set<StepNode> {
  const ends = steps
    .map(({ declared }) => declared.node)
    .filter(({ kind }) => kind === "destination" || kind === "sqlCommand");
  const reached = new Set(ends);
  for (const { kind, inputs } of reached) {
    for (const { node } of LOOKUPS.includes(kind) ? inputs.slice(0, 1) : inputs) reached.add(node);
  }
  return reached;
}

function filesOf(connector: SourceConnector): readonly InputFile[] {
  if (connector.readsByFile) return connector.partitions() as InputFile[];
  return connector.fileOf ? connector.partitions().flatMap((partition) => connector.fileOf?.(partition) ?? []) : [];
}
