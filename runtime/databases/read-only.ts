import { sql } from "../../dsl/endpoints/sql.js";
import { amended, RunError } from "../../dsl/errors.js";
import type { Connection } from "./connection.js";

/** For a dry run's query, whose words cannot show what its functions do. */
export async function readOnly<Result>(connection: Connection, work: () => Promise<Result>): Promise<Result> {
  const { beginReadOnly } = connection.dialect;
  if (beginReadOnly === undefined) return work();
  await connection.run(beginReadOnly);
  const result = await work().catch(async (error) => {
    await connection.close();
    const hint = "A dry run lets no query write. If this one does no harm, name its step with --allow, or { allow }.";
    throw error instanceof RunError && error.reason.includes("read-only") ? amended(error, { hint }) : error;
  });
  if (connection.isOpen) await connection.run(sql`rollback`);
  return result;
}
