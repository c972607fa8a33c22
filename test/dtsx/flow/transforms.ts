// The transformations that several cases use, with the properties that the designer saves for each.
import { columnsOf, dispositions, likeColumn } from "./builder.ts";

const ERROR_OUTPUT = { name: "Error Output", isErrorOut: true, passesOn: true, exclusionGroup: 1 };

/** A component that passes its rows on. Gives them and the errors. */
export const inPlace = (rows, kind, { used = [], added = [], input, ...more }) =>
  rows.flow.add(kind, {
    inputs: [{ rows, columns: used, ...input }],
    outputs: [{ name: "Output", passesOn: true, exclusionGroup: 1, columns: added }, ERROR_OUTPUT],
    ...more,
  });

const usedIn = (texts) => [...new Set(texts.flatMap((text) => text.match(/(?<=\{).*?(?=\})/g) ?? []))];

/** @param formulas By a new column's declaration or an old one's name: an expression, then any dispositions. */
export function derive(rows, formulas, localeId?) {
  const all = Object.entries(formulas).map(([target, formula]) => {
    const [text, ...modes] = [formula].flat();
    return { target, text, saved: { own: rows.expression(text), ...dispositions(...modes) } };
  });
  const replaced = all.filter(({ target }) => !target.includes(" "));
  const read = usedIn(all.map(({ text }) => text)).filter((name) => !(name in formulas));
  return inPlace(rows, "DerivedColumn", {
    localeId,
    used: [
      ...replaced.map(({ target, saved }) => ({ of: target, usageType: "readWrite", ...saved })),
      ...read.map((of) => ({ of })),
    ],
    added: all
      .filter((each) => !replaced.includes(each))
      .map(({ target, saved }) => ({ ...columnsOf(target)[0], ...saved })),
  });
}

/** @param cases In their order of evaluation, which is not the one that they are saved in. Gives those, the rest and the errors. */
export function split(rows, cases, onError = "fail") {
  const outputs = Object.entries(cases).map(([name, text], place) => ({
    name,
    passesOn: true,
    own: { ...rows.expression(text), EvaluationOrder: place },
    ...dispositions(onError),
  }));
  const made = rows.flow.add("ConditionalSplit", {
    inputs: [{ rows, columns: usedIn(Object.values(cases)).map((of) => ({ of })) }],
    outputs: [...outputs.toReversed(), { name: "Default", passesOn: true, own: { IsDefaultOut: true } }, ERROR_OUTPUT],
  });
  return [...made.slice(0, -2).reverse(), ...made.slice(-2)];
}

export const multicast = (rows, count) =>
  rows.flow.add("Multicast", {
    inputs: [{ rows }],
    outputs: Array.from({ length: count + 1 }, (_, place) => ({
      name: `Output ${place}`,
      passesOn: true,
      deleteOutputOnPathDetached: true,
    })),
  });

/** @param keys Each one's signed position. */
export function sort(rows, keys, { flags = 0, unique = false, aliases = {} } = {}) {
  const flagsOf = (name) => (name in keys ? flags : 0);
  const columns = rows.columns.map((column) => ({
    ...likeColumn(column, aliases[column.name]),
    sortKeyPosition: keys[column.name],
    comparisonFlags: flagsOf(column.name),
    own: { SortColumnId: rows.lineage(column.name) },
  }));
  const used = rows.columns.map(({ name }) => ({
    of: name,
    own: { NewComparisonFlags: flagsOf(name), NewSortKeyPosition: keys[name] ?? 0 },
  }));
  return rows.flow.add("Sort", {
    own: { EliminateDuplicates: unique, MaximumThreads: -1 },
    inputs: [{ rows, columns: used }],
    outputs: [{ name: "Output", isSorted: true, columns }],
  })[0];
}

/** A Union All or a Merge. @param inputs Rows, each with its column for each of the output's, which are the first's. */
export function unite(kind, ...inputs) {
  const [[first, names]] = inputs;
  const columns = Object.entries(names).map(([name, of]) => ({
    ...likeColumn(first.column(of), name),
    sortKeyPosition: kind === "Merge" ? first.column(of).sortKeyPosition : undefined,
  }));
  return first.flow.add(kind, {
    inputs: inputs.map(([rows, mapping]) => ({
      rows,
      columns: Object.entries(mapping).map(([name, of]) => ({
        of,
        own: (ids) => ({ OutputColumnLineageID: ids.output(name) }),
      })),
    })),
    outputs: [{ name: "Output", isSorted: kind === "Merge", columns }],
  })[0];
}

/** @param names The column for each marker. */
export function command(rows, connection, text, names, onError = "fail") {
  const externals = names.map((of, place) => ({
    ...likeColumn(rows.column(of), `Param_${place}`),
    own: { DBParamInfoFlags: 65 },
  }));
  return inPlace(rows, "OLEDBCommand", {
    own: { CommandTimeout: 0, SqlCommand: text, DefaultCodePage: 1252 },
    connection,
    used: names.map((of, place) => ({ of, external: `Param_${place}` })).reverse(),
    input: { externals, ...dispositions(onError) },
  });
}

/** Gives the matches, the rows with none, and the errors. @param add The reference's column, by each new one's declaration. */
export function lookup(rows, connection, query, { on, add = {}, replace = {}, onMiss = "fail", own }) {
  const keys = Object.values(on).map((name) => `[refTable].[${name}] = ?`);
  const used = Object.keys({ ...on, ...replace }).map((of) => ({
    of,
    own: { JoinToReferenceColumn: on[of] ?? "", CopyFromReferenceColumn: replace[of] ?? "" },
  }));
  const added = Object.entries(add).map(([declared, from]) => ({
    ...columnsOf(declared)[0],
    own: { CopyFromReferenceColumn: from },
  }));
  return rows.flow.add("Lookup", {
    own: {
      SqlCommand: query,
      SqlCommandParam: `select * from (${query}) [refTable]\r\nwhere ${keys.join(" and ")}`,
      ConnectionType: 0,
      CacheType: 0,
      NoMatchBehavior: onMiss === "noMatch" ? 1 : 0,
      NoMatchCachePercentage: 0,
      MaxMemoryUsage: 25,
      ReferenceMetadataXml: "",
      ParameterMap: Object.keys(on)
        .map((name) => `${rows.flow.format.inExpression(rows.column(name).id)};`)
        .join(""),
      ...own,
    },
    connection,
    inputs: [{ rows, columns: used }],
    outputs: [
      { name: "Match Output", passesOn: true, columns: added, ...dispositions(onMiss) },
      { name: "No Match Output", passesOn: true },
      ERROR_OUTPUT,
    ],
  });
}
