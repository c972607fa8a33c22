import type { ArqueroSpec } from "../../../dsl/endpoints/arquero-spec.js";
import { sizeOf } from "../../batch/block.js";
import { Records } from "../../batch/records.js";
import { nextRecord } from "../../memory/record-header.js";
import { toTableValue } from "../../operators/arquero/table-values.js";
import type { DestinationConnector, DestinationWriter, WriteContext } from "../../plan/connectors.js";
import { claim, refuseFullHeap } from "../holders.js";

/** Gathers rows as columns, in the forms of docs/arquero.md. Their table replaces the last when the flow commits. */
export class ArqueroDestination implements DestinationConnector {
  readonly paths = [];
  readonly format = { kind: "batches" } as const;
  readonly #holder: ArqueroSpec["holder"];

  constructor({ holder }: ArqueroSpec) {
    this.#holder = holder;
  }

  async open({ heap, layout, files }: WriteContext): Promise<DestinationWriter> {
    claim(this.#holder, files, "table");
    const aq = await import("arquero");
    const records = new Records(heap, layout);
    const columns = layout.fields.map((): unknown[] => []);
    return {
      write(block) {
        refuseFullHeap("table", columns[0].length, sizeOf(block), columns.length);
        for (let record = block.start; record < block.end; record = nextRecord(heap, record)) {
          for (let index = 0; index < columns.length; index++)
            columns[index].push(toTableValue(records.value(record, index)));
        }
      },
      commit: () => {
        const names = layout.fields.map(({ name }) => name);
        this.#holder.value = aq.table(new Map(names.map((name, index) => [name, columns[index]])), names);
      },
    };
  }
}
