import { collect, source, sql, sqlServer, t } from "rowfuse";

const query = sqlServer(process.argv[2]).query(sql`select cast('1.13' as money) as price`, { price: t.decimal(8, 2) });
collect(source(query)).then((rows) => console.log(JSON.stringify(rows)));
