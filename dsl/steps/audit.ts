import type { Flat } from "../columns/columns.js";
import type { OffsetDateTime } from "../values/offset-date-time.js";

/** What `audit` can add, and the kind of each column. */
export const AUDIT_VALUES = {
  executionInstanceGuid: "uuid",
  packageId: "uuid",
  packageName: "string",
  versionId: "uuid",
  executionStartTime: "timestampOffset",
  machineName: "string",
  userName: "string",
  taskName: "string",
  taskId: "uuid",
} as const;

/** A fact about the run that `audit` can add. */
export type AuditValue = keyof typeof AUDIT_VALUES;

export type AuditOption = AuditValue | readonly AuditValue[] | { readonly [column: string]: AuditValue };

export type AuditColumns<Map> = Flat<{
  -readonly [Name in keyof Map]: Map[Name] extends "executionStartTime" ? OffsetDateTime : string;
}>;
