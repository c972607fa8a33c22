import type { Columns } from "../columns/columns.js";
import type { Arquero } from "../flow/arquero-step.js";
import { type Destination, Endpoint, type Source } from "./endpoint.js";
import { Holder } from "./holder.js";

/**
 * The rows of an Arquero table, after its filter and in its order. Columns that are not declared are ignored.
 * @example source(fromArquero(aq.table({ id: [1, 2] }), { id: t.int() }))
 */
export function fromArquero<const C extends Columns>(table: { columnNames(): string[] }, columns: C): Source<C> {
  const holder = new Holder<object>();
  holder.value = table;
  return new Endpoint({ kind: "arquero", columns, holder });
}

/**
 * A destination that makes an Arquero table.
 * @example const result: ArqueroDestination = toArquero();
 */
export interface ArqueroDestination<C = undefined> extends Destination<C> {
  /** The table that the last successful flow made. It throws if none has. */
  readonly table: Arquero<"table">;
}

/**
 * Gathers a flow's rows into an Arquero table. For its type, write `import type {} from "rowfuse/arquero"` once.
 * @example
 * const result = toArquero();
 * await run(dataFlow("load", [flow.to(result)]));
 * result.table.print();
 */
export function toArquero(): ArqueroDestination;
export function toArquero<const C extends Columns>(columns: C): ArqueroDestination<C>;
export function toArquero(columns?: Columns): Endpoint {
  const holder = new Holder<object>();
  const get = () => holder.read(get);
  return Object.defineProperty(new Endpoint({ kind: "arquero", columns, holder }), "table", { get });
}
