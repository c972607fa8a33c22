// The components that need all their rows.
import { unmapped } from "../findings.js";
import type { Xml } from "../read/xml.js";
import { collationOf } from "../values/locales.js";
import { columnCode, isText, kindOf, type SsisType, typeOfColumn } from "../values/types.js";
import { call, js } from "../write/code.js";
import { Names } from "../write/names.js";
import { orderOf } from "./joins.js";
import { columnOf, idIn, lineageIn, type Part } from "./part.js";
import type { Column } from "./stream.js";

const AGGREGATES = [undefined, "count", "count", "countDistinct", "sum", "average", "min", "max"];
const [GROUP_BY, COUNT_ALL, COUNT_DISTINCT] = [0, 2, 3];

export function sort(part: Part): void {
  const keys = part.inputColumns
    .map((column) => ({
      ...part.source(column),
      sortKey: column.number("NewSortKeyPosition"),
      comparisonFlags: column.number("NewComparisonFlags"),
    }))
    .filter(({ sortKey }) => sortKey !== 0)
    .sort((one, other) => Math.abs(one.sortKey) - Math.abs(other.sortKey));
  const order = orderOf(keys, part);
  const columns = part.outputColumns.map((column): [string, Column] => {
    const from = part.input.byLineage(idIn(column, "SortColumn"));
    return [lineageIn(column), keys.find(({ name }) => name === from.name) ?? { ...from, sortKey: 0 }];
  });
  const sorted = part.input.step("sort", order.keys, {
    collation: order.collation,
    unique: part.element.flag("EliminateDuplicates") || undefined,
  });
  part.give(part.output, sorted.named(part.name).knowing(columns, true));
}

export function aggregate(part: Part): void {
  const outputs = part.outputs.filter((output) => part.isConnected(output));
  const input = outputs.length > 1 ? part.hold(part.input, `${part.name} input`) : part.input;
  part.element.passOver("AggregationColumnId", "AggregationComparisonFlags");
  if (outputs.length === 0) part.discard(input);
  for (const output of outputs) {
    const sourceOf = (column: Xml) => input.byLineage(column.get("AggregationColumnId"));
    const keys = output.all("outputColumn").filter((column) => column.number("AggregationType") === GROUP_BY);
    const names = new Names(
      " ",
      keys.map((column) => sourceOf(column).name),
    );
    const totals = output
      .all("outputColumn")
      .filter((column) => !keys.includes(column))
      .map((column) => {
        const kind = column.number("AggregationType");
        const method = AGGREGATES[kind] ?? unmapped(`The column ${column.name} has an unknown operation.`);
        return {
          column,
          method,
          name: names.fresh(column.name || "total"),
          from: kind === COUNT_ALL ? undefined : sourceOf(column),
        };
      });
    const flags = new Set(
      output
        .all("outputColumn")
        .filter(
          (column) =>
            [GROUP_BY, COUNT_DISTINCT].includes(column.number("AggregationType")) && isText(sourceOf(column).type),
        )
        .map((column) => column.number("AggregationComparisonFlags")),
    );
    if (flags.size > 1) unmapped("Its text keys have different comparison flags.");
    const by = [...new Set(keys.map((column) => sourceOf(column).name))];
    const members = new Map(totals.map(({ name, method, from }) => [name, call(`group.${method}`, from?.name)]));
    const options = { collation: collationOf([...flags][0] ?? 0) };
    const grouped =
      totals.length > 0
        ? input.step("aggregate", by, js`(group) => (${members})`, options)
        : input.step("select", ...by).step("distinct", by, options);
    let stream = grouped.named(part.name).withNames([...by, ...members.keys()]);
    for (const { column, name, method, from } of totals) {
      const type = typeOfColumn(column);
      const isAsGiven = method === "min" || method === "max" || (kindOf(type) === "float" && from?.type.name === "R8");
      if (!isAsGiven) stream = stream.step("convert", name, columnCode(type), { onTruncation: lostDigitsOf(type) });
    }
    const columns = [
      ...keys.map((column) => columnOf(column, sourceOf(column).name)),
      ...totals.map(({ column, name }) => columnOf(column, name)),
    ];
    part.give(output, stream.knowing(columns, true));
  }
}

/** What SSIS does with the digits of a total that its column has no room for. */
function lostDigitsOf(type: SsisType): "round" | "cut" | undefined {
  if (type.name === "CY" || kindOf(type) === "float") return "round";
  return kindOf(type) === "decimal" ? "cut" : undefined;
}
