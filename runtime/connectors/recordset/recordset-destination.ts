import type { RecordsetSpec } from "../../../dsl/endpoints/recordset-spec.js";
import { sizeOf } from "../../batch/block.js";
import { Records } from "../../batch/records.js";
import { nextRecord } from "../../memory/record-header.js";
import type { DestinationConnector, DestinationWriter, WriteContext } from "../../plan/connectors.js";
import { claim, refuseFullHeap } from "../holders.js";

/** Gathers rows as objects, which replace the recordset's when the flow commits. */
export class RecordsetDestination implements DestinationConnector {
  readonly paths = [];
  readonly format = { kind: "batches" } as const;
  readonly #holder: RecordsetSpec["holder"];

  constructor({ holder }: RecordsetSpec) {
    this.#holder = holder;
  }

  async open({ heap, layout, files }: WriteContext): Promise<DestinationWriter> {
    claim(this.#holder, files, "recordset");
    const records = new Records(heap, layout);
    const rows: object[] = [];
    return {
      write(block) {
        refuseFullHeap("recordset", rows.length, sizeOf(block));
        for (let record = block.start; record < block.end; record = nextRecord(heap, record)) {
          rows.push(Object.freeze(records.row(record)));
        }
      },
      prepare: async () => {
        this.#holder.staged = Object.freeze(rows);
      },
      commit: () => {
        this.#holder.value = rows;
      },
    };
  }
}
