import type { Columns, RowOf } from "../columns/columns.js";
import type { Database } from "../endpoints/database.js";
import type { Placeholders, Sql } from "../endpoints/sql.js";
import type { Flow } from "./flow.js";
import type { WithColumns } from "./row-types.js";
import type {
  DeclaredRow,
  ErrorOptions,
  ErrorOutput,
  ErrorRow,
  FailOrRedirect,
  ModeWithColumns,
  TypesOf,
} from "./side-outputs.js";

export interface SqlCommandStep<Row, Using> {
  /**
   * Runs a statement or a procedure for each row, in order, and passes the row on with any `outputs` added. Each takes
   * effect as it runs. The function is called once, to say where the row's values go.
   * @example flow.sqlCommand(db, (row) => sql`update stock set held = held + ${row.quantity} where sku = ${row.sku}`)
   * @example flow.sqlCommand(db, (row, out) => sql`exec book ${row.id}, ${out.entry} output`, { outputs: { entry: t.int() } })
   */
  sqlCommand<
    const C extends Columns = Record<never, never>,
    Mode extends FailOrRedirect<ErrorRow<Row>, Using> | "null" = "fail",
  >(
    database: Database,
    statement: (row: Placeholders<Row>, out: Placeholders<NoInfer<RowOf<C>>>) => Sql,
    options?: ErrorOptions<Mode, ErrorRow<Row>, Using> & {
      /** Columns to add, from output parameters or else from the first row that the statement returns. */
      readonly outputs?: C;
    },
  ): Flow<WithColumns<Row, DeclaredRow<C, Mode>>, Using> &
    ErrorOutput<ModeWithColumns<Mode, TypesOf<C>>, ErrorRow<Row>, Using>;
}
