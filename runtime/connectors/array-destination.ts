import { Records } from "../batch/records.js";
import { nextRecord } from "../memory/record-header.js";
import type { DestinationConnector, DestinationWriter, WriteContext } from "../plan/connectors.js";

/** Adds rows to an array, as objects, when the flow commits. */
export class ArrayDestination implements DestinationConnector {
  readonly paths = [];
  readonly format = { kind: "batches" } as const;
  readonly #rows: unknown[];

  constructor(rows: unknown[]) {
    this.#rows = rows;
  }

  async open({ heap, layout }: WriteContext): Promise<DestinationWriter> {
    const records = new Records(heap, layout);
    const staged: unknown[] = [];
    return {
      write: ({ start, end }) => {
        for (let record = start; record < end; record = nextRecord(heap, record)) staged.push(records.row(record));
      },
      commit: () => {
        for (const row of staged) this.#rows.push(row);
      },
    };
  }
}
