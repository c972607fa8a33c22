import pl from "nodejs-polars";
import { sales } from "../tables.js";
import { scan, sink } from "./frames.js";

const is = (column, text) => pl.col(column).eq(pl.lit(text));
const quantity = pl.col("quantity");
const rate = pl
  .when(is("channel", "web"))
  .then(pl.lit(3))
  .when(is("channel", "phone"))
  .then(pl.lit(2))
  .otherwise(pl.lit(1));
const size = pl
  .when(quantity.gtEq(15))
  .then(pl.lit("large"))
  .when(quantity.gtEq(5))
  .then(pl.lit("medium"))
  .otherwise(pl.lit("small"));

const closures = scan(sales)
  .filter(is("status", "cancelled").or(is("status", "returned")).not())
  .select(
    pl.col(["order_id", "order_date", "store", "unit_price"]),
    quantity.mul(rate.cast(pl.Int64)).alias("points"),
    size.alias("size"),
  );

sink(closures, "out/closures.csv");
