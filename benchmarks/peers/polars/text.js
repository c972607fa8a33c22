import pl from "nodejs-polars";
import { contacts } from "../tables.js";
import { scan, sink } from "./frames.js";

const text = scan(contacts)
  .filter(pl.col("email").str.endsWith(".test").not())
  .select(
    pl.col("id"),
    pl.concatString([pl.col("family").str.toUpperCase(), pl.col("given")], " ").alias("name"),
    pl.col("email").str.toLowerCase(),
    pl.col("street"),
    pl.col("phone").str.slice(0, 4).alias("area"),
  );

sink(text, "out/text.csv");
