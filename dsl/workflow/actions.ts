// What each kind of task does, as its builder records it.
import type { CallSite } from "../call-site.js";
import type { Column, Schema } from "../columns/column-type.js";
import type { DatabaseSpec, TableSpec } from "../endpoints/database-spec.js";
import type { Endpoint } from "../endpoints/endpoint.js";
import type { RecordsetSpec } from "../endpoints/recordset-spec.js";
import type { Sql } from "../endpoints/sql-parts.js";
import type { Link } from "../steps/nodes.js";
import type { Using } from "./computed.js";
import type { Controls } from "./controls.js";
import type { DeclaredVariable, Parameter, Ref, Setting } from "./ref.js";

/** A task without its methods. */
export interface TaskNode {
  readonly name: string;
  readonly action: Action;
  readonly controls: Controls<TaskNode>;
}

interface Container {
  readonly maxErrors: Setting<number>;
  readonly variables: readonly DeclaredVariable[];
}

interface Group extends Container {
  readonly tasks: readonly TaskNode[];
  readonly concurrency?: Setting<number>;
  /** For a child workflow: the values that its caller gives to parameters. */
  readonly params?: Using;
  /** For a workflow: those that it declares, used or not. */
  readonly parameters?: readonly Parameter[];
}

interface Loop extends Container {
  readonly body: TaskNode;
  /** What the Refs of a pass belong to. They are made before the loop is. */
  readonly token: object;
  readonly overwrites?: true;
}

export interface Assignment {
  readonly variable: DeclaredVariable;
  readonly value: unknown;
}

/** A variable, and the column of a result that sets it: a name, or `#` and a position. */
export interface ColumnSetting {
  readonly column: string;
  readonly variable: DeclaredVariable;
}

export type ItemSource = { readonly columns: Schema } & (
  | { readonly kind: "files"; readonly pattern: Setting<string> }
  | {
      readonly kind: "windowsFiles";
      /** A `windowsPath`. */
      readonly folder: Ref<string>;
      readonly mask: Setting<string>;
      readonly subfolders: Setting<boolean>;
    }
  | {
      readonly kind: "range";
      readonly from: Setting<number>;
      readonly to: Setting<number>;
      readonly step: Setting<number>;
    }
  | { readonly kind: "rows"; readonly endpoint: Endpoint }
);

/** A task that works on files, programs or servers. `runtime/workflow/operations` has a file for each family. */
export interface Operation {
  readonly family: "fileSystem" | "remoteFiles" | "process" | "mail" | "download";
  /** Plain data with Refs in it. A function, so that printing a task cannot print a password. */
  settings(): object;
  /** The texts that may name local files or folders that it reads. */
  reads?(): readonly unknown[];
  /** The file or folder that it writes to, and any file that it is sure to replace there. */
  readonly target?: Setting<string>;
  readonly writes?: readonly Setting<string>[];
  /** Whether it takes files away, which no rollback would bring back. */
  readonly removes?: boolean;
}

/** The field of a file that stands for one of a table's columns. */
export interface TableField extends Column {
  /** Whether the database makes that column's values itself. */
  readonly isIgnored: boolean;
}

/** How to build a data flow when its task starts, from the columns that a table then has. */
interface TableShape {
  readonly table: TableSpec;
  sinksFor(fields: readonly TableField[]): readonly Link[];
}

export interface ActionArguments {
  workflow: Group;
  sequence: Group;
  parallel: Group;
  forEach: Loop & { readonly items: ItemSource; readonly parallel: Setting<number | boolean> };
  forLoop: Loop & { readonly init?: Assignment; readonly while: Setting<boolean>; readonly next?: Assignment };
  dataFlow: {
    readonly sinks: readonly Link[];
    /** If set, `sinks` have stand-ins for columns, and serve only to check the task's settings. */
    readonly shapedBy?: TableShape;
  };
  execute: {
    readonly database: DatabaseSpec;
    readonly statement: Sql;
    /** Where its results come from. */
    readonly gives?: "row" | "outputs";
    readonly into?: RecordsetSpec;
    readonly sets?: readonly ColumnSetting[];
  };
  set: Assignment;
  script: { readonly using: Using; run(values: never, context: never): unknown };
  operation: Operation;
}

export type ActionKind = keyof ActionArguments;

export type ActionOf<Kind extends ActionKind> = ActionArguments[Kind] & {
  readonly kind: Kind;
  readonly name: string;
  readonly site: CallSite;
  readonly results?: Schema;
};

export type Action = { [Kind in ActionKind]: ActionOf<Kind> }[ActionKind];
