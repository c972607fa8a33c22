import { csv, dataFlow, source, t } from "rowfuse";
import { readingKinds } from "./reading-kinds.js";

const types = {
  id: t.int(),
  count: t.int(),
  level: t.decimal(8, 2).nullable(),
  state: t.string(),
  day: t.date(),
  tag: t.string(),
};
const columns = Object.fromEntries(Object.entries(readingKinds).map(([name, kind]) => [name, types[kind]]));

export default dataFlow("wide", [
  source(csv("readings.csv", columns))
    .filter((row) => row.state_0 !== "fault")
    .derive("count_7", t.int(), (row) => row.count_7 + row.count_8)
    .derive("level_12", t.decimal(10, 2).nullable(), (row) => row.level_12?.times(2) ?? null)
    .derive("year", t.int(), (row) => row.day_15.year)
    .drop("tag_3", "tag_9", "tag_16")
    .to(csv("out/wide.csv")),
]);
