// The names that the examples in doc comments use without declaring them.
import type * as timers from "node:timers/promises";
import type * as Arquero from "arquero";
import type * as rowfuse from "rowfuse";
import type { DataFlow, Decimal, DeclaredType, Flow, PlainDate, Ref, Source, Task, Variable } from "rowfuse";
import "rowfuse/arquero";

type Declared<Row> = { [Name in keyof Row]: DeclaredType<Row[Name], undefined> };
type Texts<Name extends string> = Record<Name, string>;
type Numbers<Name extends string> = Record<Name, number>;
type Customer = Numbers<"customer_id" | "age" | "spend"> & Texts<"name" | "segment" | "street" | "city" | "email">;

declare global {
  type Order = Numbers<"id" | "customer_id" | "quantity"> &
    Texts<"sku" | "status"> & { note: string | null; price: Decimal; order_date: PlainDate };
  const columns: Declared<Order>, orderColumns: Declared<Order>;

  const flow: Flow<Order>, other: Flow<Order>, second: Flow<Order>, third: Flow<Order>;
  const legacy: Flow<{ order_no: number }>, sizes: Flow<{ size: string }>, invoices: Flow<{ vendor: string }>;
  const payments: Flow<{ order_id: number; paid: Decimal }>, reviews: Flow<{ id: number; text: string }>;
  const products: Flow<{ photo_file: string }>, photos: Flow<{ photo_file: string; photo: Uint8Array }>;
  const sales: Flow<Texts<"store" | "quarter"> & Numbers<"amount" | "units">>;
  const totals: Flow<Numbers<"Q1" | "Q2" | `q${1 | 2}_${"amount" | "units"}`>>;

  const orders: Source<Declared<Order>>, customers: Source<Declared<Customer>>;
  const vendors: Source<Declared<{ id: number; name: string }>>;
  const dimension: Source<Declared<Customer & { is_current: boolean }>>;
  const out: rowfuse.Destination, written: Order[];

  const db: rowfuse.Database<"sqlServer">, dw: typeof db, shop: typeof db;
  const capture: rowfuse.ChangeCapture, remote: rowfuse.RemoteServer;
  const alert: rowfuse.Mail, server: rowfuse.Mail["server"];

  const load: DataFlow, loadCustomers: DataFlow, loadOrders: DataFlow, loadProducts: DataFlow, copyAll: DataFlow;
  const check: Task, clear: Task, fetchPage: Task, job: Task, notify: Task, publish: Task, upload: Task;
  const nightly: ReturnType<typeof rowfuse.workflow>, loadRegion: typeof nightly;
  function loadFile(path: Ref<string>): DataFlow;

  const archive: Ref<string>, inbox: Ref<string>, region: Ref<string>, statement: Ref<string>;
  const count: Ref<number>, last: Ref<number>, lastYear: Ref<number>, minimum: Ref<number>, auditId: Ref<number>;
  const day: Ref<PlainDate>, since: Ref<PlainDate>, dryRun: Ref<boolean>, next: Ref<string | null>;
  const file: rowfuse.Refs<rowfuse.FileItem>, good: { count: Ref<number> }, loaded: typeof good;
  const regions: readonly { file: string }[];
  const attempts: Variable<number>, batch: Variable<number>, lastId: Variable<number>, total: Variable<number>;
  const returnCode: Variable<number>, current: Variable<string>, page: Variable<string | null>;

  const aq: typeof Arquero, date: PlainDate, error: unknown;
  const statSync: typeof import("node:fs").statSync, writeFile: typeof import("node:fs/promises").writeFile;
  const sleep: typeof timers.setTimeout;
  const service: { rate(rows: readonly { text: string }[]): Promise<{ stars: number }[]> };
  function connect(): { send(row: Order): Promise<void>; end(): void };
  function rateOf(id: number): Promise<number>;
  function signIn(): { token: string };
}
