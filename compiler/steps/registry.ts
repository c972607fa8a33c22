import type { NodeOf, StepKind, StepNode } from "../../dsl/steps/nodes.js";
import type { Assembly, Streams } from "../graph/assembly.js";
import type { Behavior } from "../graph/graph.js";
import type { StepCheck } from "../graph/step-check.js";
import { describeAggregate } from "./aggregate.js";
import { describeArquero } from "./arquero.js";
import { describeAudit } from "./audit.js";
import { describeCache } from "./cache.js";
import { describeSplitChanges } from "./changes.js";
import { describeCharacterMap } from "./character-map.js";
import { describeConditionalSplit, describeFilter } from "./conditions.js";
import { describeConvert } from "./convert.js";
import { describeDerive } from "./derive.js";
import { describeDestination, describeDiscard } from "./destination.js";
import { describeDimensionRouter } from "./dimension-router.js";
import { describeDistinct } from "./distinct.js";
import { describeExportColumn } from "./export-column.js";
import { describeFuzzyGrouping } from "./fuzzy-grouping.js";
import { describeFuzzyLookup } from "./fuzzy-lookup.js";
import { describeImportColumn } from "./import-column.js";
import { describeJoin, describeMergeJoin } from "./join.js";
import { describeLookup } from "./lookup.js";
import { describeMerge } from "./merge.js";
import { describeNotNull } from "./not-null.js";
import { describePassing, describeRowCount, describeSkipped } from "./passing.js";
import { describePivot } from "./pivot.js";
import { describePredict } from "./predict.js";
import { describeCopyColumn, describeDrop, describeRename, describeSelect } from "./projections.js";
import { describeRowNumber } from "./row-number.js";
import { describePercentageSampling, describeRowSampling } from "./sampling.js";
import { describeScript } from "./script.js";
import { describeSort } from "./sort.js";
import { describeSource } from "./source.js";
import { describeSqlCommand } from "./sql-command.js";
import { describeTermExtraction, describeTermLookup } from "./terms.js";
import { describeUnionAll } from "./union-all.js";
import { describeUnpivot } from "./unpivot.js";

/** Gives what the step does, or else adds its steps to the assembly itself and gives their outputs. */
type Description<Kind extends StepKind> = (
  node: NodeOf<Kind>,
  check: StepCheck,
  assembly: Assembly,
) => Behavior | Streams;

const DESCRIPTIONS: { [Kind in StepKind]: Description<Kind> } = {
  source: describeSource,
  derive: describeDerive,
  filter: describeFilter,
  notNull: describeNotNull,
  select: describeSelect,
  drop: describeDrop,
  rename: describeRename,
  lookup: describeLookup,
  conditionalSplit: describeConditionalSplit,
  unionAll: describeUnionAll,
  aggregate: describeAggregate,
  sort: describeSort,
  script: describeScript,
  convert: describeConvert,
  characterMap: describeCharacterMap,
  importColumn: describeImportColumn,
  exportColumn: describeExportColumn,
  arquero: describeArquero,
  copyColumn: describeCopyColumn,
  audit: describeAudit,
  rowCount: describeRowCount,
  multicast: describePassing,
  rowNumber: describeRowNumber,
  percentageSampling: describePercentageSampling,
  rowSampling: describeRowSampling,
  distinct: describeDistinct,
  pivot: describePivot,
  unpivot: describeUnpivot,
  merge: describeMerge,
  join: describeJoin,
  mergeJoin: describeMergeJoin,
  cache: describeCache,
  fuzzyLookup: describeFuzzyLookup,
  fuzzyGrouping: describeFuzzyGrouping,
  predict: describePredict,
  termExtraction: describeTermExtraction,
  termLookup: describeTermLookup,
  sqlCommand: describeSqlCommand,
  slowlyChangingDimension: describeDimensionRouter,
  splitChanges: describeSplitChanges,
  destination: describeDestination,
  discard: describeDiscard,
  viewer: describePassing,
  skipped: describeSkipped,
};

export function describeStep(node: StepNode, check: StepCheck, assembly: Assembly): Behavior | Streams {
  return DESCRIPTIONS[node.kind](node as never, check, assembly);
}
