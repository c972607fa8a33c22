// Says where a run failed. An error's reason, hint and value can quote rows, so they are left out.
import { namesOf, type Step } from "../../../compiler/graph/graph.js";
import { RowfuseError } from "../../../dsl/errors.js";
import { MASK, type Secrets } from "../../../runtime/values/secrets.js";
import type { Place } from "./places.js";

export interface FailedFlow {
  readonly steps: readonly Step[];
  readonly places: readonly Place[];
}

export function failureText(error: unknown, secrets: Secrets, flow?: FailedFlow): string {
  if (!(error instanceof RowfuseError)) return "error";
  const { code, step } = error;
  const details = Object.entries({ step, ...(flow && positionOf(error, flow)) }).flatMap(([label, detail]) =>
    detail === undefined
      ? []
      : `${label} ${JSON.stringify(typeof detail === "string" ? secrets.mask(detail) : detail)}`,
  );
  return [secrets.mask(code), ...details].join(", ");
}

function positionOf({ step, file, line, column }: RowfuseError, { steps, places }: FailedFlow) {
  const rowsNameFiles = steps.some(({ name, kind }) => name === step && /^(import|export)Column$/.test(kind));
  // The mask does not know a file that a secret pattern matched, nor a secret URL without its query.
  const mayBeSecret = places.some(({ name }) => name.includes(MASK));
  // Any other name was read from the data.
  const isDeclared = steps.some(({ behavior: { outputs, stores = [] } }) =>
    [stores, ...Object.values(outputs)].some((schema) => namesOf(schema).includes(column as string)),
  );
  return { file: rowsNameFiles || mayBeSecret ? undefined : file, line, column: isDeclared ? column : undefined };
}
