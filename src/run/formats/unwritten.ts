// A destination of a dry run. Generated code makes the same lines or records for it as for the real one.
import type { UnwrittenSpec } from "../../../dsl/endpoints/endpoint.js";
import { Records } from "../../../runtime/batch/records.js";
import type { DestinationConnector, Format } from "../../../runtime/plan/connectors.js";

export function unwrittenDestination(
  { digest }: UnwrittenSpec,
  format: Format = { kind: "batches" },
): DestinationConnector {
  return {
    paths: [],
    format,
    async open({ heap, layout }) {
      const records = new Records(heap, layout);
      return {
        write(block) {
          if (digest === undefined) return;
          if (format.kind === "delimited") digest(heap.u8.subarray(block.start, block.end));
          else for (const row of records.textsIn(block)) digest(JSON.stringify(row));
        },
      };
    },
  };
}
