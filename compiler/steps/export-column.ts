import type { NodeOf } from "../../dsl/steps/nodes.js";
import type { Behavior } from "../graph/graph.js";
import type { StepCheck } from "../graph/step-check.js";
import { checkContent, checkPathColumn, fileColumnBehavior } from "./file-column-step.js";

export function describeExportColumn(node: NodeOf<"exportColumn">, check: StepCheck): Behavior {
  check.options(["path", "folder", "windowsPaths", "ifExists", "encoding", "bom", "onError"]);
  const onError = check.failOrRedirect();
  const column = check.column(node.column);
  const path = checkPathColumn(node.options, check);
  const holds = checkContent(column, node.options, check);

  return fileColumnBehavior(
    {
      task: { kind: "exportColumn", column: column.name, holds, path: path.name },
      reads: [...new Set([path.name, column.name])],
      adds: [],
      onError,
      // What a row may do depends on the files of the rows before it.
      concurrency: 1,
    },
    check,
  );
}
