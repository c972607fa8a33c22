import type { ColumnType } from "../columns/column-type.js";
import type { OffsetDateTime } from "../values/offset-date-time.js";
import { type Fact, Ref, type Refs, TEXT } from "./ref.js";

interface SystemValues {
  /** The same in a run and in those that resume it, as `startTime` is. */
  executionId: string;
  startTime: OffsetDateTime;
  /** The innermost workflow's. */
  workflowName: string;
  taskName: string;
  taskStartTime: OffsetDateTime;
  machineName: string;
  userName: string;
}

export type SystemName = keyof SystemValues;

/** What a handler is told of its event. */
export interface EventValues {
  /** The name of the task that raised it, and the way to that task from the workflow. */
  task: string;
  path: string;
  /** Of a warning or an error. Otherwise they are empty. */
  code: string;
  message: string;
  /** At a task's end, `"succeeded"` or `"failed"`. */
  outcome: string;
}

const MOMENT: ColumnType = { kind: "timestampOffset", nullable: false };

function factsOf<Values>(kind: Fact["kind"], types: Record<keyof Values, ColumnType>): Refs<Values> {
  const refs = Object.entries<ColumnType>(types).map(([name, type]) => [name, new Ref({ kind, name, type })]);
  return Object.freeze(Object.fromEntries(refs));
}

/**
 * Refs to the facts of a run.
 * @example csv(path`out/${system.executionId}.csv`)
 */
export const system: Refs<SystemValues> = factsOf<SystemValues>("system", {
  executionId: { kind: "uuid", nullable: false },
  startTime: MOMENT,
  workflowName: TEXT,
  taskName: TEXT,
  taskStartTime: MOMENT,
  machineName: TEXT,
  userName: TEXT,
});

export const EVENT = factsOf<EventValues>("event", {
  task: TEXT,
  path: TEXT,
  code: TEXT,
  message: TEXT,
  outcome: TEXT,
});

/** What an expression can name without being given it. */
export const SYSTEM_VARIABLES: Readonly<Record<string, Ref>> = {
  "System::ExecutionInstanceGUID": system.executionId,
  "System::StartTime": system.startTime,
  "System::PackageName": system.workflowName,
  "System::TaskName": system.taskName,
  "System::ContainerStartTime": system.taskStartTime,
  "System::MachineName": system.machineName,
  "System::UserName": system.userName,
  "System::SourceName": EVENT.task,
  "System::ErrorCode": EVENT.code,
  "System::ErrorDescription": EVENT.message,
};
