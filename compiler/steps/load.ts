// A destination that is a table. What its columns are is known only once it has been probed, so its code depends on facts.

import { CHANGE_OPERATION } from "../../dsl/endpoints/change-columns.js";
import type { TableSpec } from "../../dsl/endpoints/database-spec.js";
import { layoutOf } from "../../runtime/batch/record-layout.js";
import { DELETE_FLAG } from "../../runtime/plan/database-column.js";
import { TALLIES } from "../../runtime/plan/plan.js";
import { sentType } from "../../runtime/values/column-fit.js";
import { code } from "../codegen/code.js";
import { ErrorRoute } from "../codegen/error-route.js";
import { type Value, withValues } from "../codegen/row.js";
import { emitRecord } from "../formats/batch.js";
import { emitLine, lineOf } from "../formats/delimited.js";
import { type Behavior, namesOf, type Step } from "../graph/graph.js";
import { inputOfRejects, plainColumns, withRejects } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";
import { fitted } from "../scalars/column-fit.js";
import { emitOperation } from "./changes.js";
import { converted, type Placement, storing, type Target } from "./destination-columns.js";
import { checkDimensionColumns } from "./dimension-columns.js";
import { checkLoadColumns } from "./load-columns.js";
import { emitWaiting, sentName, waitingLayout } from "./sifting.js";

/** After the table's columns, a load of changes is sent whether each row is a delete. */
const DELETES = { name: "\0deletes", type: DELETE_FLAG };

const checkColumns: typeof checkLoadColumns = (endpoint, ...rest) =>
  (endpoint.dimension ? checkDimensionColumns : checkLoadColumns)(endpoint, ...rest);

/** What a table's stand-in is given: the columns that the table is sent, and what to do with each row. */
export function targetsOfLoad(...load: Parameters<typeof checkColumns>): readonly Target[] {
  const [, , onError, check] = load;
  const { targets, hasOperations } = checkColumns(...load);
  if (!hasOperations || namesOf(targets).includes(CHANGE_OPERATION)) return targets;
  return [...targets, { ...check.column(CHANGE_OPERATION), from: CHANGE_OPERATION, onError, isUnchanged: true }];
}

export function describeLoad(
  endpoint: TableSpec,
  placement: Placement,
  onError: "fail" | "redirect",
  check: StepCheck,
): Behavior {
  const { targets, keys, hasOperations, dimension } = checkColumns(endpoint, placement, onError, check);
  const outputs = withRejects({}, check, [onError, ...targets.map((target) => target.onError)]);
  const redirects = onError === "redirect";

  const sentBy = ({ facts }: Step) =>
    targets.flatMap((target, index) => {
      const column = facts?.stored?.[index];
      return column ? [{ name: sentName(index), type: sentType(target.type, column), target, column }] : [];
    });
  const fieldsOf = (step: Step) => [...sentBy(step), ...(hasOperations ? [DELETES] : [])];
  const waiting = (step: Step) => waitingLayout(fieldsOf(step), check.input, step);

  return {
    outputs,
    blocking: redirects ? "blocking" : "non-blocking",
    effects: { canFail: true, hasSideEffects: true },
    callbacks: [],
    endpoint,
    stores: plainColumns(targets),
    derivationOf: storing(targets, check),
    database: {
      spec: endpoint.database,
      does: "load",
      columns: targets.map(({ name, type, from }) => ({
        name,
        type,
        isKey: keys.includes(name),
        from,
      })),
      redirects,
      hasOperations,
      dimension,
    },
    needs: (wanted) => [
      ...targets.flatMap(({ from }) => from ?? []),
      ...(hasOperations ? [CHANGE_OPERATION] : []),
      ...inputOfRejects(wanted),
    ],
    operator: ({ step, layoutOf: outputLayout }) => ({
      kind: "destination",
      settings: {
        layout: layoutOf(fieldsOf(step)),
        sifts: redirects ? { input: waiting(step), rejects: outputLayout("errors") } : undefined,
      },
    }),

    emit({ segment, step, toOperator }, [given]) {
      const output = toOperator();
      const operation = hasOperations ? emitOperation(segment, given) : undefined;
      const input = operation?.among(["insert", "update", "merge", "delete"], true) ?? given;
      if (operation) segment.count(operation.among(["before"]).guard, { step: step.id, name: TALLIES.filtered });
      const errors = new ErrorRoute(segment, step, input);
      operation?.refuseUnknown(errors, onError);
      const sent = fieldsOf(step);
      const values = sentBy(step).map(({ name, target, column }): [string, Value] => {
        const value = converted(segment, errors, input, target);
        return [name, fitted(segment, errors, value, { ...target, isKey: keys.includes(target.name) }, column)];
      });
      if (operation)
        values.push([DELETES.name, { type: DELETE_FLAG, scalar: code`(${operation.is("delete")} ? 1 : 0)` }]);
      const good = withValues(input, values, errors.passed());
      const rejects = errors.outputs();
      const format = step.facts?.format;
      if (format?.kind === "delimited") {
        emitLine(
          segment,
          good.guard,
          lineOf(
            segment,
            values.map(([, value]) => value),
            format,
          ),
          output,
        );
      } else if (!redirects) {
        emitRecord(segment, good, output, layoutOf(sent));
      } else {
        emitWaiting(segment, { good, bad: rejects.errors }, sent, output, waiting(step));
      }
      return redirects ? {} : rejects;
    },
  };
}
