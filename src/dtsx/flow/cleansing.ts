// The fuzzy, term and data mining components.
import { unmapped } from "../findings.js";
import { unescaped, type Xml } from "../read/xml.js";
import type { Task } from "../tasks/task.js";
import { tableNameOf } from "../values/statement.js";
import { columnCode, isText, kindOf, type SsisType, TEXT, typeOfColumn, unbounded } from "../values/types.js";
import { type Code, call, member, type Value } from "../write/code.js";
import { referenceTypes } from "./lookup.js";
import { columnOf, idIn, type Part } from "./part.js";
import type { Column, Stream } from "./stream.js";

const OTHER_SCORES = "Its scores are not SSIS's, whose formula is not published. Check its threshold on a sample.";
/** A join type. */
const EXACT = 1;
/** A comparison flag. */
const IGNORE_CASE = 1;
const NUMERALS = [undefined, "leading", "trailing", "both"];
const TERM_KINDS = ["nouns", "phrases", "both"];
/** By ColumnType. Those that end with _ are followed by a column's name. */
const LOOKUP_SCORES = [undefined, "_similarity", "_confidence", "_similarity_"];
const GROUPING_COLUMNS = [undefined, "_key_in", "_key_out", "_score", "_similarity_", undefined, "_clean"];

function tableOf(part: Part, setting: string, columns: ReadonlyMap<string, SsisType>): Code {
  const name = tableNameOf(unescaped(part.element.get(setting)));
  return call(
    member(part.connection.database(), "table"),
    name,
    new Map(Array.from(columns, ([column, type]) => [column, columnCode(type)])),
  );
}

function sharedOptions(part: Part): Record<string, Value> {
  part.note(OTHER_SCORES);
  const { element } = part;
  if (part.inputColumns.some((column) => !(column.number("FuzzyComparisonFlags", IGNORE_CASE) & IGNORE_CASE)))
    part.note("Its fuzzy columns are compared without regard to case, whatever their comparison flags.");
  part.element.passOver("FuzzyComparisonFlagsEx", "ExactFuzzy", "JoinType", "MinSimilarity");
  return {
    minSimilarity: element.number("MinSimilarity"),
    delimiters: unescaped(element.get("Delimiters")) || undefined,
    exhaustive: element.flag("Exhaustive") || undefined,
  };
}

/** Gives the output, once the columns that rowfuse has with other types are converted. */
function giveScored(part: Part, stream: Stream, added: readonly string[], columns: readonly [string, Column][]): void {
  let scored = stream.named(part.name).withNames([...stream.names, ...added]);
  for (const [id, { name, type }] of columns)
    if (part.pipeline.used.has(id) && added.includes(name) && type.name === "R4")
      scored = scored.step("convert", name, columnCode(type), { onTruncation: "round" });
  part.give(part.output, scored.knowing(columns, true));
}

export function fuzzyLookup(part: Part): void {
  const [{ element }, scores] = [part, ["_similarity", "_confidence"]];
  const input = part.input.vacating([...scores, ...part.input.names.map((name) => `_similarity_${name}`)]);
  const saved = referenceTypes(element);
  const [declared, add, on] = [new Map<string, SsisType>(), new Map<string, string>(), new Map<string, Value>()];
  for (const column of part.inputColumns.filter((each) => each.get("JoinToReferenceColumn"))) {
    const [{ name, type }, reference] = [part.source(column, input), column.get("JoinToReferenceColumn") as string];
    const isExact = column.number("JoinType") === EXACT || !isText(type);
    declared.set(reference, unbounded(saved.get(reference) ?? type));
    if (isExact) {
      on.set(name, { reference, exact: true });
      continue;
    }
    const minSimilarity = column.number("MinSimilarity");
    on.set(name, minSimilarity > 0 ? { reference, minSimilarity } : reference);
    scores.push(`_similarity_${name}`);
  }
  const columns = part.outputColumns.map((column) => {
    const [from, score] = [column.get("CopyFromReferenceColumn"), LOOKUP_SCORES[column.number("ColumnType")]];
    const source = () => input.byLineage(idIn(column, "SourceInputColumnLineage")).name;
    // An exact column has no score of its own.
    if (score === "_similarity_")
      return columnOf(column, scores.includes(score + source()) ? score + source() : scores[0]);
    if (!from) return columnOf(column, score ?? source());
    const name = input.freshName(column.name, [...add.keys(), ...scores]);
    add.set(name, from);
    if (!declared.has(from)) declared.set(from, typeOfColumn(column));
    return columnOf(column, name);
  });
  const maxMatches = element.number("MaxOutputMatchesPerInput", 1);
  const options = {
    on: Object.fromEntries(on),
    add: add.size > 0 ? add : undefined,
    ...sharedOptions(part),
    maxMatches: maxMatches > 1 ? maxMatches : undefined,
  };
  giveScored(
    part,
    input.step("fuzzyLookup", tableOf(part, "ReferenceTableName", declared), options),
    [...add.keys(), ...scores],
    columns,
  );
}

export function fuzzyGrouping(part: Part): void {
  const compared = part.inputColumns.filter((column) => column.flag("ToBeCleaned"));
  const isFuzzy = (column: Xml) => column.number("ExactFuzzy") !== EXACT && isText(part.source(column).type);
  const optionsOf = (column: Xml) =>
    isFuzzy(column)
      ? {
          minSimilarity: column.number("MinSimilarity") || undefined,
          numerals: NUMERALS[column.number("LeadingTrailingNumeralsSignificant")],
        }
      : { exact: true };
  part.element.passOver("LeadingTrailingNumeralsSignificant");
  const fuzzy = compared.filter(isFuzzy).map((column) => part.source(column).name);
  const columns = part.outputColumns.map((column) => {
    const kind = GROUPING_COLUMNS[column.number("ColumnType")];
    if (kind !== undefined && kind !== "_clean" && kind !== "_similarity_") return columnOf(column, kind);
    const id = column.get("InputID") ?? "";
    const { name } = part.input.byLineage(
      part.inputColumns.find((each) => id.includes(each.id) && id.length <= each.id.length + 3)?.get("lineageId") ?? id,
    );
    if (kind === undefined || (kind === "_clean" && !fuzzy.includes(name))) return columnOf(column, name);
    return columnOf(column, kind === "_clean" ? `${name}_clean` : fuzzy.includes(name) ? kind + name : "_score");
  });
  const on = Object.fromEntries(compared.map((column) => [part.source(column).name, optionsOf(column)]));
  const added = [
    "_key_in",
    "_key_out",
    "_score",
    ...fuzzy.map((name) => `${name}_clean`),
    ...fuzzy.map((name) => `_similarity_${name}`),
  ];
  giveScored(part, part.input.step("fuzzyGrouping", { on, ...sharedOptions(part) }), added, columns);
}

export function termExtraction(part: Part): void {
  const { element } = part;
  const [[text], [term, score]] = [part.inputColumns, part.outputColumns];
  if (!text || !score) unmapped("It lacks its columns.");
  const excluded = element.get("OutTermColumn") ?? "";
  part.element.passOver("OutTermTable");
  part.note("Its tagger is not SSIS's, so it finds somewhat other terms.");
  const stream = part.input.step("termExtraction", part.source(text).name, {
    terms: TERM_KINDS[element.number("WordOrPhrase")],
    score: element.number("ScoreType") === 1 ? "tfidf" : "frequency",
    minFrequency: element.number("FrequencyThreshold", 2),
    maxWords: Math.max(2, element.number("MaxLengthOfTerm", 12)),
    caseSensitive: element.flag("IsCaseSensitive") || undefined,
    exclude: element.flag("NeedReferenceData") ? tableOf(part, "OutTermTable", new Map([[excluded, TEXT]])) : undefined,
  });
  giveScored(part, stream.withNames([]), ["term", "score"], [columnOf(term, "term"), columnOf(score, "score")]);
}

export function termLookup(part: Part): void {
  const text =
    part.inputColumns.find((column) => column.number("InputColumnType") > 0) ?? unmapped("It has no column to search.");
  const input = part.input.vacating(["term", "frequency"]);
  const passed = part.outputColumns.filter((each) => input.columns.has(idIn(each, "CustomLineage")));
  const [term, frequency] = part.outputColumns.filter((each) => !passed.includes(each));
  if (!frequency) unmapped("It lacks its columns.");
  const column = part.element.get("RefTermColumn") ?? "";
  part.note("Of terms that overlap, the longest counts, where in SSIS the shortest does.");
  const options = {
    text: part.source(text, input).name,
    term: column,
    caseSensitive: part.element.flag("IsCaseSensitive") || undefined,
  };
  const columns = [
    columnOf(term, "term"),
    columnOf(frequency, "frequency"),
    ...passed.map((each) => columnOf(each, input.byLineage(idIn(each, "CustomLineage")).name)),
  ];
  giveScored(
    part,
    input.step("termLookup", tableOf(part, "RefTermTable", new Map([[column, TEXT]])), options),
    ["term", "frequency"],
    columns,
  );
}

const fitsTensor = ({ type }: { readonly type: SsisType }) => !/date|time|bytes/.test(kindOf(type));

export function miningQuery(part: Part, task: Task): void {
  const { unit } = part.scope;
  const name = unit.parameterName(`${part.name} model`);
  const inputs = part.inputColumns
    .map((column) => part.source(column))
    .filter(fitsTensor)
    .map((column) => column.name);
  const added: string[] = [];
  const columns = part.outputColumns.map((column) => {
    added.push(part.input.freshName(column.name, added));
    return columnOf(column, added.at(-1));
  });
  part.passOverAll();
  task.leave(
    {
      kind: "unmapped",
      message: `An Analysis Services model cannot be run. Train one as ONNX, give it as the parameter "${name}", and check the columns.`,
    },
    part.name,
  );
  const results = columns.map(([, column]) => column);
  const declared = new Map(results.filter(fitsTensor).map(({ name, type }) => [name, columnCode(type)]));
  const stream = part.input.step("predict", call("windowsPath", unit.parameter(name, undefined)), {
    inputs,
    columns: declared,
  });
  const filled = results
    .filter((column) => !fitsTensor(column))
    .reduce(
      (rows, { name, type }) => rows.withNull(name, type),
      stream.named(part.name).withNames([...part.input.names, ...declared.keys()]),
    );
  part.give(part.output, filled.knowing(columns));
}
