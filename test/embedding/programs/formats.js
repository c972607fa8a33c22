// Uses each package that rowfuse loads on demand, and prints what came of it.
import * as rowfuse from "rowfuse";

const { collect, csv, dataFlow, excel, parquet, rows, run, source, t } = rowfuse;
const columns = { text: t.string() };
const texts = (...values) =>
  source(
    rows(
      values.map((text) => ({ text })),
      columns,
    ),
  );
const read = async (flow) => (await collect(flow)).map((row) => Object.values(row).join(" "));

async function roundTrip(destination, input) {
  await run(dataFlow("write", [texts("€5").to(destination)]));
  return read(source(input));
}

async function main([mailPort, ftpPort]) {
  const windows = { encoding: "windows-1252" };
  const server = rowfuse.smtp(`smtp://127.0.0.1:${mailPort}`);
  await run(rowfuse.sendMail({ server, from: "a@example.com", to: "b@example.com", subject: "Bundled" }));
  const files = rowfuse.ftp(`ftp://127.0.0.1:${ftpPort}`, { user: "me", password: "open-sesame" });
  const db = rowfuse.sqlite("a.db");
  const upper = (table, aq) => table.derive({ text: (row) => aq.op.upper(row.text) });
  return {
    glob: await roundTrip(csv("a.csv.gz", windows), csv("*.csv.gz", columns, windows)),
    excel: await roundTrip(excel("a.xlsx"), excel("a.xlsx", columns)),
    parquet: await roundTrip(parquet("a.parquet"), parquet("a.parquet", columns)),
    xml: await read(source(rowfuse.xml({ text: "<a><b><text>€5</text></b></a>" }, columns, { row: "b" }))),
    arquero: await read(texts("bike").arquero(upper, columns)),
    fuzzy: await read(
      texts("pump, vgea")
        .fuzzyLookup(texts("Vega Pump", "Tea"), { on: "text", add: { match: "text" } })
        .select("match"),
    ),
    terms: await read(texts("Two bikes.", "A bike.").termExtraction("text")),
    scripts: await read(texts("が头").characterMap("text", "katakana").characterMap("text", "traditionalChinese")),
    page: (await rowfuse.explain(dataFlow("drawn", [texts("a").discard()]), { format: "html" })).includes("<svg"),
    ftp: await run(files.receive("a", "in")).catch(({ reason }) => reason),
    sqlite: await roundTrip(db.table("a", { create: true }), db.table("a", columns)).catch(({ hint }) => hint),
  };
}

main(process.argv.slice(2)).then((results) => console.log(JSON.stringify(results)));
