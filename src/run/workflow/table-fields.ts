// For a data flow whose columns are a table's, and which is built when its task starts.
import type { TableSpec } from "../../../dsl/endpoints/database-spec.js";
import type { TableField } from "../../../dsl/workflow/actions.js";
import { TEXT } from "../../../dsl/workflow/ref.js";
import { isIdentity } from "../../../runtime/databases/load-plan.js";
import { describeRelation } from "../../../runtime/databases/relation.js";
import { untilAborted } from "../../../runtime/execution/step-errors.js";
import type { FlowRequest } from "../../../runtime/workflow/services.js";
import type { Databases } from "../databases.js";
import { flagOf } from "../options.js";

export async function fieldsOf(table: TableSpec, request: Omit<FlowRequest, "memoryShare">): Promise<TableField[]> {
  const databases = request.databases as Databases;
  const database = await databases.of(table.database);
  const origin = databases.originOf(table);
  const describing = database.probe((connection) => describeRelation(connection, origin));
  const { columns = [] } = await untilAborted(describing, request.signal);
  const keepsIdentity = flagOf("keepIdentity", request.values.resolve(table.options.keepIdentity) ?? false);
  return columns.map((column): TableField => {
    const isIgnored = column.isComputed === true || (isIdentity(column, origin.language) && !keepsIdentity);
    // Any field may be empty. It is for the table to refuse that null, or to put its default there.
    return { name: column.name, type: { ...(isIgnored ? TEXT : column.type), nullable: true }, isIgnored };
  });
}
