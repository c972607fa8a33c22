import { unmapped } from "../findings.js";
import { columnText } from "../values/formula.js";
import { BOOLEAN, columnCode, isText, typeOfColumn } from "../values/types.js";
import { call, js, member } from "../write/code.js";
import { Names } from "../write/names.js";
import { columnOf, dispositionOf, lineageIn, type Part } from "./part.js";
import { giveRejects, withRejects } from "./rejects.js";
import { type Column, lineageOf, type Stream } from "./stream.js";

const [PASS_THROUGH, SET_KEY, PIVOT_KEY] = [0, 1, 2];

/** By the name of each column of values: its cells. */
type Cells = Map<string, Map<string, string>>;

/** Whether the rows' order puts those with one key next to each other. */
const areTogether = (keys: readonly Column[]) =>
  keys.every(({ sortKey, comparisonFlags }) => sortKey && Math.abs(sortKey) <= keys.length && !comparisonFlags);

/** Adds a column that counts up whenever the key changes. */
function withRuns(stream: Stream, name: string, keys: readonly Column[]): Stream {
  const texts = keys.map((key) => js`${member(js`row`, key.name)}?.toString()`);
  const hooks = {
    start: js`() => ({ key: "", count: 0 })`,
    row: js`(row, last) => {
const key = JSON.stringify(${texts});
if (key !== last.key) Object.assign(last, { key, count: last.count + 1 });
return ${{ [name]: js`last.count` }};
}`,
  };
  return stream
    .titled("As in SSIS, a new row starts whenever the set key changes.")
    .adding(name, "script", { [name]: js`t.int()` }, hooks);
}

export function pivot(part: Part): void {
  const used = (usage: number) =>
    part.inputColumns.filter((column) => column.number("PivotUsage") === usage).map((column) => part.source(column));
  const [[key], by, keep] = [PIVOT_KEY, SET_KEY, PASS_THROUGH].map((usage) => used(usage).map(({ name }) => name));
  let { input } = part;
  if (!areTogether(used(SET_KEY))) {
    by.unshift(input.freshName("run"));
    input = withRuns(input, by[0], used(SET_KEY));
  }
  const names = new Names(" ", input.names);
  const values: Cells = new Map();
  const columns = part.outputColumns.map((column) => {
    const from = input.byLineage(column.get("SourceColumn")).name;
    if (by.includes(from) || keep.includes(from)) return columnOf(column, from);
    const name = names.fresh(column.name || "value");
    values.set(from, (values.get(from) ?? new Map()).set(name, column.get("PivotKeyValue") ?? ""));
    return columnOf(column, name);
  });
  const onError = [part.port, part.output].map((port) => dispositionOf(port, "error")).find((mode) => mode !== "fail");
  const step = input
    .step("pivot", key ?? unmapped("It has no pivot key."), values, {
      by,
      keep: keep.length > 0 ? keep : undefined,
      unknown: part.element.flag("PassThroughUnmatchedPivotKeys") ? "ignore" : undefined,
      onError: onError && "redirect",
    })
    .named(part.name);
  const [rows, rejects] = onError ? withRejects(part, step, input) : [step];
  const made = [...values.values()].flatMap((cells) => [...cells.keys()]);
  part.give(part.output, rows.withNames([...by, ...keep, ...made]).knowing(columns, true));
  if (rejects && onError === "ignore") part.discard(rejects);
  else if (rejects) giveRejects(part, [rejects], "other");
}

export function unpivot(part: Part): void {
  const key =
    part.outputColumns.find((column) => column.flag("PivotKey")) ?? unmapped("It has no column for the pivot key.");
  const names = new Names(" ", part.input.names);
  const keyName = names.fresh(key.name || "key");
  const [values, kept]: [Cells, string[]] = [new Map(), []];
  const columns = part.outputColumns.map((column) => {
    const inputs = part.inputColumns.filter((each) => lineageOf(each.get("DestinationColumn")) === lineageIn(column));
    if (column === key) return columnOf(column, keyName);
    if (inputs.length === 0) unmapped(`Nothing fills its column ${column.name}.`);
    if (!inputs[0].get("PivotKeyValue")) {
      kept.push(part.source(inputs[0]).name);
      return columnOf(column, kept.at(-1));
    }
    const name = names.fresh(column.name || "value");
    values.set(name, new Map(inputs.map((each) => [each.get("PivotKeyValue") ?? "", part.source(each).name])));
    return columnOf(column, name);
  });
  const [first] = values.values();
  if (first === undefined) unmapped("It unpivots no column.");
  const cells = [...values.values()].flatMap((byKey) => [...byKey.values()]);
  const read = [...new Set([...kept, ...cells])];
  const narrowed = read.length === part.input.names.length ? part.input : part.input.step("select", ...read);
  const [isEmpty, [firstKey]] = [names.fresh("isEmpty"), first.keys()];
  const hasValue = Array.from(values.keys(), (name) => js`${member(js`row`, name)} !== null`).reduce(
    (one, other) => js`${one} || ${other}`,
  );
  const rows = narrowed
    .titled("As in SSIS, a null makes no row, but a row of only nulls makes one.")
    .step(
      "derive",
      isEmpty,
      columnCode(BOOLEAN),
      call("expr", cells.map((name) => `ISNULL(${columnText(name)})`).join(" && ")),
    )
    .step("unpivot", keyName, values, { keepNulls: true })
    .named(part.name)
    .step(
      "filter",
      js`(row) => (${member(js`row`, isEmpty)} ? ${member(js`row`, keyName)} === ${firstKey} : ${hasValue})`,
    );
  const typed = isText(typeOfColumn(key)) ? rows : rows.step("convert", keyName, columnCode(typeOfColumn(key)));
  part.give(part.output, typed.withNames([...kept, isEmpty, keyName, ...values.keys()]).knowing(columns, true));
}
