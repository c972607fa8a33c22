// Gives rowfuse's rejects the columns that SSIS's error outputs have.
import { columnCode, INTEGER } from "../values/types.js";
import { call, js } from "../write/code.js";
import { columnOf, lineageIn, type Part } from "./part.js";
import type { Stream } from "./stream.js";

export const ERROR_COLUMNS = ["error_step", "error_column", "error_code", "error_message"];

/** SSIS's numbers for a bad value and for a truncation. */
const ERROR_CODES = {
  flatFile: [-1071607676, -1071607675],
  source: [-1071607695, -1071607694],
  conversion: [-1071607681, -1071607680],
  derivation: [-1073450974, -1071607766],
  lookup: [-1071607778],
  destination: [-1071607683],
  command: [-1071607702],
  other: [-1071607697],
} as const;

export type ErrorKind = keyof typeof ERROR_CODES;

const [CODE_FLAG, COLUMN_FLAG] = [1, 2];

/** Holds a stream whose last step redirects, and gives that step's rejects. @param entered The rows as they entered it. */
export function withRejects(part: Part, stream: Stream, entered: Stream): [rows: Stream, rejects: Stream] {
  const held = part.hold(stream);
  return [held, entered.withNames([...entered.names, ...ERROR_COLUMNS]).asOutputOf(held, "errors")];
}

/** For a step that can only redirect: the rows that it refused go on with the others, and its new columns are null. */
export function ignoringRejects(part: Part, stream: Stream, entered: Stream): Stream {
  const [rows, rejects] = withRejects(part, stream, entered);
  const missing = stream.names.length > entered.names.length ? "null" : undefined;
  return rows.step("unionAll", rejects.step("drop", ...ERROR_COLUMNS).code, { missing });
}

/** @param rejects Those of each of the component's steps. @param kept The columns that all of them have. */
export function giveRejects(
  part: Part,
  rejects: readonly Stream[],
  kind: ErrorKind,
  kept = rejects[0]?.names,
  output = part.errorOutput,
): void {
  if (!part.isConnected(output)) {
    for (const stream of rejects) part.discard(stream);
    return;
  }
  // A path from an error output that nothing redirects to carries no rows.
  if (rejects.length === 0) return;
  const [first, ...others] = rejects.map((stream) =>
    stream.names.length === kept.length ? stream : stream.step("select", ...kept).withNames(kept),
  );
  let stream = others.length > 0 ? first.step("unionAll", ...others.map(({ code }) => code)) : first;
  for (const column of output.all("outputColumn").filter((each) => part.pipeline.used.has(lineageIn(each)))) {
    const [flag, name] = [column.number("specialFlags"), stream.freshName(column.name)];
    if (flag === CODE_FLAG || column.name === "ErrorCode") {
      const [bad, cut] = ERROR_CODES[kind];
      stream = stream.adding(
        name,
        "derive",
        name,
        columnCode(INTEGER),
        call("expr", cut ? `error_code == "too_long" ? ${cut} : ${bad}` : `${bad}`),
      );
    } else if (flag === COLUMN_FLAG || column.name === "ErrorColumn") {
      if (kind !== "lookup")
        part.note("ErrorColumn is 0, as columns have no lineage ids. The rejects' error_column has the name.");
      stream = stream.adding(name, "derive", name, columnCode(INTEGER), js`() => 0`);
    } else continue;
    stream = stream.knowing([columnOf(column, name)]);
  }
  const data = stream.names.filter((name) => !ERROR_COLUMNS.includes(name));
  part.give(output, data.length < stream.names.length ? stream.step("drop", ...ERROR_COLUMNS).withNames(data) : stream);
}
