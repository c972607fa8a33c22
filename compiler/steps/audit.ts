import { didYouMean } from "../../dsl/did-you-mean.js";
import { AUDIT_VALUES, type AuditValue } from "../../dsl/steps/audit.js";
import type { NodeOf } from "../../dsl/steps/nodes.js";
import { showValue } from "../../runtime/values/problem.js";
import { code } from "../codegen/code.js";
import { withValues } from "../codegen/row.js";
import { type Behavior, namesOf } from "../graph/graph.js";
import { withColumns } from "../graph/schemas.js";
import type { StepCheck } from "../graph/step-check.js";
import { constantValue } from "../scalars/computed.js";
import { passing } from "./passing.js";

export function describeAudit({ values }: NodeOf<"audit">, check: StepCheck): Behavior {
  const known = Object.keys(AUDIT_VALUES);
  const columns = check
    .pairs(typeof values === "string" ? [values] : (values ?? known), "columns")
    .map(([name, value]) => {
      if (!known.includes(value as string)) {
        check.fail(
          "invalid_argument",
          `There is no audit value ${showValue(value)}.`,
          didYouMean(String(value), known),
        );
      }
      const type = { kind: AUDIT_VALUES[value as AuditValue], nullable: false };
      return { name: check.newName(name), type, value: value as AuditValue };
    });
  check.distinct(columns);
  check.using = {};

  return {
    ...passing(withColumns(check.input, columns)),
    effects: { varies: "reads the clock and other facts of the run" },
    derivationOf: (column) => (namesOf(columns).includes(column) ? { how: "computed" } : undefined),
    runValues: (run) => run.identify(),
    needs: (wanted) => wanted("main").filter((name) => !namesOf(columns).includes(name)),
    emit({ segment, step }, [input]) {
      const identity = segment.constant("identity", code`${segment.use("usingOf")}(${step.id})`);
      const added = columns.map(
        ({ name, type, value }) => [name, constantValue(segment, type, code`${identity}[${value}]`)] as const,
      );
      return { main: withValues(input, added, input.guard) };
    },
  };
}
