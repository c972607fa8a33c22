// Reads each row's change_operation, for the step that splits by it and the loads that apply it.
import { describeType } from "../../dsl/columns/column-type.js";
import { CHANGE_OPERATION, type ChangeOperation, OPERATIONS } from "../../dsl/endpoints/change-columns.js";
import { branchPort, CHANGE_OUTPUTS, type NodeOf } from "../../dsl/steps/nodes.js";
import { UNKNOWN_OPERATION } from "../../runtime/values/change-operations.js";
import { type Code, code, join } from "../codegen/code.js";
import { ErrorRoute } from "../codegen/error-route.js";
import { columnOf, type Row } from "../codegen/row.js";
import type { SegmentBuilder } from "../codegen/segment-builder.js";
import type { Behavior } from "../graph/graph.js";
import { inputOfRejects, withRejects } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";
import { decoded } from "../scalars/scalar-table.js";

const OPERATIONS_OF_OUTPUTS = {
  inserts: ["insert"],
  updates: ["before", "update", "merge"],
  deletes: ["delete"],
} as const;

export function checkOperationColumn(check: StepCheck): void {
  const hint = 'Read a capture\'s changes, or derive it as "insert", "update" or "delete".';
  const { type } = check.column(CHANGE_OPERATION, check.input, "the flow", hint);
  if (type.kind !== "string")
    check.fail("type_mismatch", `The column ${CHANGE_OPERATION} is ${describeType(type)}.`, hint, CHANGE_OPERATION);
}

interface Operation {
  is(...operations: readonly ChangeOperation[]): Code;
  /** The rows whose operation is one of these, or is unknown if that is asked for. */
  among(operations: readonly ChangeOperation[], orUnknown?: boolean): Row;
  refuseUnknown(errors: ErrorRoute, onError: "fail" | "redirect"): void;
}

export function emitOperation(segment: SegmentBuilder, input: Row): Operation {
  const value = columnOf(input, CHANGE_OPERATION);
  const text = value.isNull ? code`${value.isNull} ? null : ${decoded(segment, value)}` : decoded(segment, value);
  const index = segment.variable("operation");
  segment.add(input.guard, code`${index} = ${segment.use("operationIndexOf")}(${text});`);
  const isAmong = (indexes: readonly number[]) =>
    join(
      indexes.map((one) => code`${index} === ${one}`),
      " || ",
    );
  const indexesOf = (operations: readonly ChangeOperation[]) => operations.map((name) => OPERATIONS.indexOf(name));
  return {
    is: (...operations) => isAmong(indexesOf(operations)),
    among(operations, orUnknown) {
      const guard = segment.variable("taken", false);
      const indexes = [...indexesOf(operations), ...(orUnknown ? [UNKNOWN_OPERATION] : [])];
      segment.add(input.guard, code`${guard} = ${isAmong(indexes)};`);
      return { ...input, guard };
    },
    refuseUnknown(errors, onError) {
      const raise = errors.raise(onError, code`${segment.use("unknownOperation")}(${text})`);
      segment.add(input.guard, code`if (${index} === ${UNKNOWN_OPERATION}) ${raise}`);
    },
  };
}

export function describeSplitChanges(_: NodeOf<"splitChanges">, check: StepCheck): Behavior {
  check.options(["onError", "name"]);
  checkOperationColumn(check);
  const onError = check.failOrRedirect();
  const ports = CHANGE_OUTPUTS.map(branchPort);
  return {
    outputs: withRejects(Object.fromEntries(ports.map((port) => [port, check.input])), check, [onError]),
    blocking: "non-blocking",
    effects: { canFail: true },
    callbacks: [],
    changes: [],
    needs: (wanted) => [CHANGE_OPERATION, ...ports.flatMap(wanted), ...inputOfRejects(wanted)],
    emit({ segment, step }, [input]) {
      const errors = new ErrorRoute(segment, step, input);
      const operation = emitOperation(segment, input);
      operation.refuseUnknown(errors, onError);
      const outputs = CHANGE_OUTPUTS.map((name) => [branchPort(name), operation.among(OPERATIONS_OF_OUTPUTS[name])]);
      return { ...Object.fromEntries(outputs), ...errors.outputs() };
    },
  };
}
