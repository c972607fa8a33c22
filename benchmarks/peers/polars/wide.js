import pl from "nodejs-polars";
import { readings } from "../tables.js";
import { scan, sink } from "./frames.js";

const wide = scan(readings)
  .filter(pl.col("state_0").neq(pl.lit("fault")))
  .withColumns(
    pl.col("count_7").add(pl.col("count_8")),
    pl.col("level_12").add(pl.col("level_12")),
    pl.col("day_15").dt.year().alias("year"),
  )
  .drop(["tag_3", "tag_9", "tag_16"]);

sink(wide, "out/wide.csv");
