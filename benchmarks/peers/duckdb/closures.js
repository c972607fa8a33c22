import { sales } from "../tables.js";
import { execute, scan } from "./database.js";

await execute(`
  COPY (
    SELECT order_id, order_date, store, unit_price,
      quantity * CASE channel WHEN 'web' THEN 3 WHEN 'phone' THEN 2 ELSE 1 END AS points,
      CASE WHEN quantity >= 15 THEN 'large' WHEN quantity >= 5 THEN 'medium' ELSE 'small' END AS size
    FROM ${scan(sales)}
    WHERE status NOT IN ('cancelled', 'returned')
  ) TO 'out/closures.csv'`);
