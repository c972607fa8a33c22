import { AggregateOperator } from "../operators/aggregate/aggregate.js";
import { ArqueroOperator } from "../operators/arquero/arquero.js";
import { destinationOperator } from "../operators/destination.js";
import { DimensionRouter } from "../operators/dimension-router.js";
import { FetchOperator } from "../operators/fetch/fetch.js";
import { fileColumnTask } from "../operators/file-columns/tasks.js";
import { FuzzyGrouping } from "../operators/fuzzy/fuzzy-grouping.js";
import { FuzzyLookup } from "../operators/fuzzy/fuzzy-lookup.js";
import type { BatchTask, Operator, OperatorServices, RowTask, Watcher } from "../operators/operator.js";
import { orderCheckOperator } from "../operators/order-check.js";
import { PivotOperator } from "../operators/pivot.js";
import { OnnxModel } from "../operators/predict/onnx-model.js";
import { rowNumberOperator } from "../operators/row-number.js";
import { percentageSamplingOperator, rowSamplingOperator } from "../operators/sampling.js";
import { ScriptOperator } from "../operators/script/script.js";
import { SegmentOperator } from "../operators/segment.js";
import { SiftingDestination } from "../operators/sifting-destination.js";
import { sortOperator } from "../operators/sort.js";
import { SourceOperator } from "../operators/source.js";
import { TableOperator } from "../operators/table/table.js";
import { unmatchedOperator } from "../operators/table/unmatched.js";
import { tapOperator } from "../operators/tap.js";
import { TermExtraction } from "../operators/terms/term-extraction.js";
import { termLookupTask } from "../operators/terms/term-lookup.js";
import { UnionOperator } from "../operators/union.js";
import type { DestinationWriter, SourceConnector } from "../plan/connectors.js";
import type { OperatorStage, Stage, StepId } from "../plan/plan.js";

/** What some operators are joined to, by step. */
export interface Attachments {
  readonly sources: ReadonlyMap<StepId, SourceConnector>;
  readonly writers: ReadonlyMap<StepId, DestinationWriter>;
  readonly commands: ReadonlyMap<StepId, RowTask>;
  readonly watchers: ReadonlyMap<StepId, Watcher> | undefined;
  /** A table adds itself. */
  readonly tables: Map<StepId, TableOperator>;
}

/** Puts a stage to work. */
export function operatorOf(stage: Stage, services: OperatorServices, attachments: Attachments): Operator {
  const { sources, writers, tables } = attachments;
  const [step] = stage.steps;
  switch (stage.kind) {
    case "segment":
      return new SegmentOperator(stage, services);
    case "source":
      return new SourceOperator(stage, services, sources.get(step) as SourceConnector);
    case "destination": {
      const writer = writers.get(step) as DestinationWriter;
      return stage.settings.sifts
        ? new SiftingDestination(stage, services, writer)
        : destinationOperator(stage, services, writer);
    }
    case "fetch":
      return new FetchOperator(stage, services, sources.get(stage.settings.reference) as SourceConnector);
    case "table":
      return tables.set(step, new TableOperator(stage, services.context)).get(step) as TableOperator;
    case "union":
      return new UnionOperator(stage, services);
    case "sort":
      return sortOperator(stage, services);
    case "aggregate":
      return new AggregateOperator(stage, services);
    case "unmatched":
      return unmatchedOperator(stage, services, tables.get(stage.settings.table) as TableOperator);
    case "orderCheck":
      return orderCheckOperator(stage, services);
    case "tap":
      return tapOperator(stage, services, attachments.watchers?.get(step) as Watcher);
    case "pivot":
      return new PivotOperator(stage, services);
    case "dimensionRouter":
      return new DimensionRouter(stage, services);
    case "rowNumber":
      return rowNumberOperator(stage, services);
    case "percentageSampling":
      return percentageSamplingOperator(stage, services);
    case "rowSampling":
      return rowSamplingOperator(stage, services);
    case "arquero":
      return new ArqueroOperator(stage, services);
    case "fuzzyGrouping":
      return new FuzzyGrouping(stage, services);
    case "termExtraction":
      return new TermExtraction(stage, services, tables.get(stage.settings.table as StepId));
    case "script":
      return new ScriptOperator(stage, services, builtInOf(stage, services, attachments));
  }
}

function builtInOf(
  { settings: { builtIn }, steps: [step] }: OperatorStage<"script">,
  services: OperatorServices,
  { commands, tables }: Attachments,
): RowTask | BatchTask | undefined {
  if (builtIn === "sqlCommand") return commands.get(step);
  if (builtIn?.kind === "onnx") return new OnnxModel(builtIn, services);
  if (builtIn?.kind === "fuzzyLookup")
    return new FuzzyLookup(builtIn, step, services, tables.get(builtIn.table) as TableOperator);
  if (builtIn?.kind === "termLookup")
    return termLookupTask(builtIn, services, tables.get(builtIn.table) as TableOperator);
  return builtIn && fileColumnTask(builtIn, services);
}
