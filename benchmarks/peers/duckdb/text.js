import { contacts } from "../tables.js";
import { execute, scan } from "./database.js";

await execute(`
  COPY (
    SELECT id, upper(family) || ' ' || given AS name, lower(email) AS email, street, left(phone, 4) AS area
    FROM ${scan(contacts)} AS contacts
    WHERE NOT ends_with(contacts.email, '.test')
  ) TO 'out/text.csv'`);
