import { RunError } from "../../dsl/errors.js";
import { type Connection, RowRefused } from "./connection.js";

/** Does some work within a transaction. If the database refuses a row, the work is undone and that is returned. */
export async function attempt(connection: Connection, work: () => Promise<unknown>): Promise<RowRefused | undefined> {
  const { savepoint } = connection.dialect;
  await savepoint.set(connection);
  const refusal = await work().then(
    () => undefined,
    async (error) => {
      if (!(error instanceof RowRefused)) throw error;
      await savepoint.rollBack(connection).catch(() => {
        const reason = `${error.reason} That ended the whole transaction, so the other rows cannot go on.`;
        throw new RunError({ code: error.code, reason, column: error.column });
      });
      return error;
    },
  );
  await savepoint.release?.(connection);
  return refusal;
}
