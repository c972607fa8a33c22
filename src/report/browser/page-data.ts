// What the page's script is given. Wording is done in Node, so the script only arranges it.

export interface PageData {
  readonly items: readonly Item[];
  /** By the `id` of their view. */
  readonly links: Readonly<Record<string, readonly Link[]>>;
  /** Most steps pass most columns on as they are, so each distinct column, and list of them, is here once. */
  readonly columns: readonly Column[];
  readonly columnLists: readonly (readonly number[])[];
}

/** A task, a step or a segment. Its `id` is that of its element in a graph. */
export interface Item {
  readonly id: string;
  readonly title: string;
  readonly kind: string;
  readonly facts: readonly (readonly [label: string, value: string])[];
  readonly remarks: readonly { readonly heading: string; readonly lines: readonly string[] }[];
  readonly declared?: { readonly file: string; readonly line: number; readonly text?: string };
  readonly tables?: readonly Table[];
  /** The `id` of a step's segment. */
  readonly segment?: string;
  /** A segment's generated code. */
  readonly code?: string;
  /** The `id` of the view that has a task's data flow. */
  readonly opens?: string;
}

/** Its element in a graph has its index as `data-link`. */
export interface Link {
  readonly from: string;
  /** The index of one of the `tables` of the item that it is from. */
  readonly table?: number;
  readonly to: string;
  readonly text: string;
}

export type TablePlace = readonly [item: string, table: number];

/** One of a step's outputs, or what a destination stores. */
export interface Table {
  readonly heading: string;
  readonly rows?: string;
  readonly isError: boolean;
  /** An index of `columnLists`. */
  readonly columns: number;
  /** The tables that its columns come from. */
  readonly reads: readonly TablePlace[];
  readonly sample?: { readonly columns: readonly string[]; readonly rows: readonly (readonly (string | null)[])[] };
}

export interface Column {
  readonly name: string;
  readonly type: string;
  readonly isUsed: boolean;
  /** `read` is an index of its table's `reads`. */
  readonly from: readonly (readonly [read: number, column: string, how: "copied" | "computed" | "aggregated"])[];
}
