// The components that add or change columns, a row at a time.
import { unmapped } from "../findings.js";
import type { Xml } from "../read/xml.js";
import { formulaOf } from "../values/formula.js";
import { type Field, typeOfColumn } from "../values/types.js";
import { ColumnSteps, ON_TRUNCATION } from "./column-steps.js";
import { columnOf, dispositionOf, dispositionsOf, idIn, lineageIn, type Part } from "./part.js";

const AUDITED =
  "ExecutionInstanceGUID PackageID PackageName VersionGUID StartTime MachineName UserName TaskName TaskID".split(" ");
/** Windows's flags for LCMapString. */
const MAP_FLAGS = {
  lowercase: 0x100,
  uppercase: 0x200,
  byteReversal: 0x800,
  hiragana: 0x100000,
  katakana: 0x200000,
  halfWidth: 0x400000,
  fullWidth: 0x800000,
  linguisticCasing: 0x1000000,
  simplifiedChinese: 0x2000000,
  traditionalChinese: 0x4000000,
};

export const expressionOf = (holder: Xml): string =>
  ["Expression", "FriendlyExpression"].map((form) => holder.get(form)).find(Boolean) ?? "";

export function derivedColumn(part: Part): void {
  const { input, scope } = part;
  const replaced = part.inputColumns.filter((column) => expressionOf(column) !== "");
  const derived = [...part.outputColumns, ...replaced].map((saved) => {
    const old = replaced.includes(saved) ? part.source(saved) : undefined;
    const [type, dispositions] = [old?.type ?? typeOfColumn(saved), dispositionsOf(saved)];
    const read = new Set<string>();
    function noting<Found extends Field | undefined>(column: Found): Found {
      read.add(column?.name ?? "");
      return column;
    }
    const columns = {
      byLineage: (id: string) => noting(input.byLineage(id)),
      byName: (name: string) => noting(input.byName(name)),
    };
    const formula = formulaOf(expressionOf(saved), scope, {
      result: type,
      columns,
      cuts: dispositions[1] === "ignore",
      locale: part.locale,
    });
    return { saved, old, type, dispositions, formula, read };
  });
  const steps = new ColumnSteps(part);
  steps.stream = steps.stream.using(new Map(derived.flatMap(({ formula }) => [...(formula.using ?? [])])));
  for (const [place, { saved, old, type, dispositions, formula }] of derived.entries()) {
    // Every expression, and every reject, has the values as they came in.
    const isStillNeeded = derived
      .slice(place + 1)
      .some((later) => later.read.has(old?.name ?? "") || later.dispositions.includes("redirect"));
    const name =
      old && !isStillNeeded && dispositions[1] !== "redirect"
        ? old.name
        : steps.stream.freshName(old?.name ?? saved.name);
    steps.derive(name, type, formula, dispositions);
    steps.stream = steps.stream.knowing([[lineageIn(saved), { ...old, name, type }]]);
  }
  steps.finish("derivation");
}

/** Calls `make` for each new column, with the name that it gets. */
function addingEach(part: Part, make: (column: Xml, name: string, steps: ColumnSteps) => void): ColumnSteps {
  const steps = new ColumnSteps(part);
  for (const column of part.outputColumns) {
    const name = steps.stream.freshName(column.name);
    make(column, name, steps);
    steps.stream = steps.stream.knowing([columnOf(column, name)]);
  }
  return steps;
}

export function dataConversion(part: Part): void {
  addingEach(part, (column, name, steps) => {
    const from = part.input.byLineage(idIn(column, "SourceInputColumnLineage"));
    steps.convert(from, name, typeOfColumn(column), dispositionsOf(column), column.flag("FastParse"));
  }).finish("conversion");
}

export function copyColumn(part: Part): void {
  addingEach(part, (column, name, steps) =>
    steps.add(name, [], "copyColumn", part.input.byLineage(column.get("copyColumnId")).name, name),
  ).finish("conversion");
}

export function audit(part: Part): void {
  addingEach(part, (column, name, steps) => {
    const variable =
      AUDITED[column.number("LineageItemSelected")] ?? unmapped(`The column ${column.name} audits something unknown.`);
    const type = typeOfColumn(column);
    const formula = formulaOf(`@[System::${variable}]`, part.scope, { result: type });
    steps.stream = steps.stream.using(formula.using);
    steps.derive(name, type, formula, ["fail", "ignore"]);
  }).finish("conversion");
}

export function characterMap(part: Part): void {
  function map(column: Xml, from: Field, name: string, steps: ColumnSteps): void {
    const operations = Object.entries(MAP_FLAGS).flatMap(([operation, flag]) =>
      column.number("MapFlags") & flag ? operation : [],
    );
    const truncation = dispositionOf(column, "truncation");
    const length = column.tag === "outputColumn" ? column.number("length") : from.type.length;
    steps.add(name, [truncation], "characterMap", from.name, operations.length === 1 ? operations[0] : operations, {
      as: name === from.name ? undefined : name,
      locale: operations.includes("linguisticCasing") ? part.locale : undefined,
      length: length === from.type.length ? undefined : length,
      onTruncation: truncation === "fail" ? undefined : ON_TRUNCATION[truncation],
    });
  }
  const steps = addingEach(part, (column, name, steps) =>
    map(column, part.input.byLineage(idIn(column, "InputColumnLineage")), name, steps),
  );
  for (const column of part.inputColumns.filter((each) => each.number("MapFlags") > 0))
    map(column, part.source(column), part.source(column).name, steps);
  steps.finish("conversion");
}
