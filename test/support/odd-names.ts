import { csv, dataFlow, rows, source, t } from "rowfuse";

/** Names that would be markup, Mermaid or Markdown, or would upset a layout, if they were not kept as text. */
export const ODD_NAMES = [
  "</script><img src=x onerror=alert(1)>",
  `<!-- "double" 'single' &amp;`,
  "two\nlines",
  "__proto__",
  "\u202eשלום right to left",
  "👨‍👩‍👧 注文を読み込んで顧客テーブルと照合する処理のステップ",
  "W".repeat(500),
  '"] --> s0; end',
  "`a` **b** _c_ [d](e) $$f$$ fa:fa-user #35;",
  "direction LR www.example.com",
];

/** Each odd name is a step's name, a column's name and a value. The first is also the flow's and a branch's. */
export function oddFlow() {
  const columns = ODD_NAMES.filter((name) => name !== "__proto__" && name.length < 100);
  const read = source(
    rows(
      [Object.fromEntries(columns.map((name) => [name, name]))],
      Object.fromEntries(columns.map((name) => [name, t.string()])),
    ),
  );
  const counted = ODD_NAMES.reduce((flow, name) => flow.rowCount().named(name), read);
  const split = counted.conditionalSplit({ [ODD_NAMES[0]]: () => true });
  return dataFlow(ODD_NAMES[0], [split[ODD_NAMES[0]].to(csv("odd.csv")), split.otherwise.discard()]);
}
