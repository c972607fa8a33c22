import { readings } from "../tables.js";
import { execute, scan } from "./database.js";

await execute(`
  COPY (
    SELECT * EXCLUDE (tag_3, tag_9, tag_16) REPLACE (count_7 + count_8 AS count_7, level_12 * 2 AS level_12),
      year(day_15) AS year
    FROM ${scan(readings)}
    WHERE state_0 <> 'fault'
  ) TO 'out/wide.csv'`);
