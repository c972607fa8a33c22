import type { RowTablesSpec } from "../../dsl/endpoints/endpoint.js";
import type { Delivery, EndpointFacts, ReadRequest, SourceConnector } from "../plan/connectors.js";
import { RowsSource } from "./rows-source.js";

/** Reads an iterable for each of a source's outputs, one after another. */
export class RowTablesSource implements SourceConnector<number> {
  readonly paths = [];
  readonly format = { kind: "batches" } as const;
  readonly #sources: readonly RowsSource[];

  constructor({ tables }: RowTablesSpec) {
    this.#sources = tables.map(([, table]) => new RowsSource(table));
  }

  async probe(): Promise<EndpointFacts> {
    return { format: this.format };
  }

  partitions(): number[] {
    return [...this.#sources.keys()];
  }

  async *read(index: number, request: ReadRequest): AsyncGenerator<Delivery> {
    const { tables = [], rules } = request;
    const [source, { columns, layout }] = [this.#sources[index], tables[index]];
    const own = { ...request, layout, rules: { ...rules, columns } };
    for await (const { blocks, failure } of source.read(source.partitions()[0], own)) {
      yield { blocks: [...tables.map((_, other) => (other === index ? blocks[0] : undefined)), blocks[1]], failure };
    }
  }
}
