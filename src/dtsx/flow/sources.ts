// What the sources that have typed values of their own share: tables, queries, workbooks and XML.
import { unmapped } from "../findings.js";
import type { Xml } from "../read/xml.js";
import { columnCode, isSameType, isText, kindOf, type SsisType, typeOfColumn, unbounded } from "../values/types.js";
import type { Code } from "../write/code.js";
import { ColumnSteps } from "./column-steps.js";
import { columnOf, dispositionsOf, lineageIn, type Part } from "./part.js";
import { Stream } from "./stream.js";

interface Read {
  readonly saved: Xml;
  /** In the source. */
  readonly name: string;
  /** As it is read, before any conversion that has dispositions. */
  readonly type: SsisType;
}

interface Outlet {
  readonly output: Xml;
  readonly errors: Xml | undefined;
  /** That of the source's text. */
  readonly locale: string;
}

/** @param typeRead The type to read a column as, if it is not to be read as its output has it. */
export function columnsRead(part: Part, output = part.output, typeRead = unbounded): Read[] {
  const columns = output.all("outputColumn").map((saved) => {
    const external = part.externalOf(saved, output) ?? saved;
    const [own, theirs] = [typeOfColumn(saved), typeOfColumn(external)];
    const failsAnyway = dispositionsOf(saved).every((disposition) => disposition === "fail");
    const isAsItIs = failsAnyway && kindOf(own) === kindOf(theirs) && (isText(own) || isSameType(own, theirs));
    return { saved, name: external.name, type: isAsItIs ? own : typeRead(theirs) };
  });
  if (columns.length === 0) unmapped("It gives no columns.");
  if (new Set(columns.map(({ name }) => name)).size < columns.length || columns.some(({ name }) => name === ""))
    unmapped("Its columns need names that differ.");
  return columns;
}

export const declarationOf = (columns: readonly Read[]) =>
  new Map(columns.map(({ name, type }) => [name, columnCode(type)]));

/** Converts each column to the output's type. A reject has its data, which a source's own would not. */
export function giveRead(
  part: Part,
  source: Code | Stream,
  columns: readonly Read[],
  { output, errors, locale }: Outlet = { output: part.output, errors: part.errorOutput, locale: part.locale },
): void {
  const inErrors = new Map(errors?.all("outputColumn").map((column) => [column.name, lineageIn(column)]));
  const asRead = columns.flatMap(({ saved, name, type }) =>
    inErrors.has(saved.name) ? [[inErrors.get(saved.name) as string, { name, type }] as const] : [],
  );
  const stream =
    source instanceof Stream
      ? source
      : new Stream(
          source,
          columns.map(({ name }) => name),
        ).named(part.name);
  const steps = new ColumnSteps(part, stream.knowing(asRead), "");
  steps.locale = locale;
  for (const { saved, name, type } of columns.filter((column) => !isSameType(column.type, typeOfColumn(column.saved))))
    steps.convert({ name, type }, name, typeOfColumn(saved), dispositionsOf(saved));
  steps.stream = steps.stream.knowing(
    columns.map(({ saved, name }) => columnOf(saved, name)),
    true,
  );
  steps.finish("source", output, errors);
}
