import { sizeOf } from "../../batch/block.js";
import type {
  Delivery,
  EndpointFacts,
  Format,
  Ranges,
  ReadContext,
  ReadRequest,
  SourceConnector,
} from "../../plan/connectors.js";
import type { Dialect } from "../../plan/flat-file.js";
import { type InputFile, type InputPlace, isGzip, totalSize } from "../input-files.js";
import { piecesOfStream, takeBytes } from "../read-pieces.js";
import { delimiterByte } from "./dialects.js";
import { FileHead } from "./file-head.js";
import type { FlatSettings } from "./file-layout.js";
import { findLayout } from "./find-layout.js";
import { piecesOfFlatFile } from "./flat-pieces.js";
import { flatRanges, HEAD_SIZE, headOf } from "./flat-ranges.js";
import { withoutFooter } from "./footer.js";
import { Framer, type TextChunk } from "./framer.js";

/** Reads flat files as far as their row boundaries. The rest of parsing is part of the segment. */
export class FlatSource implements SourceConnector<InputFile> {
  readonly paths: readonly string[];
  readonly format: Format;
  readonly readsByFile = true;
  readonly ranges: Ranges;
  protected readonly settings: FlatSettings;
  readonly #place: InputPlace;
  #files: readonly InputFile[] = [];

  constructor(place: InputPlace, settings: FlatSettings) {
    this.paths = place.paths;
    this.settings = settings;
    this.format = this.formatFor(settings.dialects[0]);
    this.ranges = flatRanges(settings);
    this.#place = place;
  }

  /** Reads every file's header, so that a missing column stops the run before any row moves. */
  async probe(context: ReadContext): Promise<EndpointFacts> {
    this.#files = await this.#place.find();
    let first: TextChunk | undefined;
    for (const file of this.#files.filter(({ size }) => size !== undefined)) {
      for await (const chunk of this.#chunks(file, { ...context, chunkSize: HEAD_SIZE }, () => {})) {
        if (chunk.count > 0) first ??= chunk;
        context.heap.free(chunk.allocation);
        break;
      }
    }
    // The size of packed files says little of how many rows they hold.
    const bytes = this.#files.some(({ name }) => isGzip(name)) ? undefined : totalSize(this.#files);
    const format = first ? this.formatFor(first.layout.dialect) : this.format;
    return { format, bytes, files: this.#files.length, rows: bytes && first && (bytes * first.count) / sizeOf(first) };
  }

  partitions(): readonly InputFile[] {
    return this.#files;
  }

  async *read(file: InputFile, request: ReadRequest): AsyncGenerator<Delivery> {
    let skipped = 0;
    for await (const chunk of this.#chunks(file, request, (count) => (skipped += count))) {
      yield* this.deliveriesOf(chunk, request);
    }
    if (skipped > 0) yield { blocks: [], file: file.name, skipped };
  }

  protected formatFor(dialect: Dialect): Format {
    const { fields, trims, fileColumn, maxRowSize } = this.settings;
    const reading = { fields, trims, fileColumn, maxRowSize };
    return { kind: "delimited", delimiter: delimiterByte(dialect) ?? 0, reading };
  }

  protected deliveriesOf(chunk: TextChunk, _request: ReadRequest): Iterable<Delivery> {
    return [{ blocks: [chunk], file: chunk.layout.name, bytes: sizeOf(chunk) }];
  }

  async *#chunks(file: InputFile, context: ReadContext, onSkipped: (count: number) => void) {
    const { heap } = context;
    const { settings } = this;
    let pieces = piecesOfFlatFile(file, context, settings);
    if (settings.skipFooter > 0) {
      pieces = piecesOfStream(withoutFooter(takeBytes(heap, pieces), file.name, settings, onSkipped), context);
    }
    let framer: Framer | undefined;
    try {
      const head = new FileHead(heap, pieces, settings.maxRowSize);
      const { range } = file;
      const { layout, skipped } = range
        ? await headOf(file, context, settings)
        : { layout: await findLayout(head, file.name, settings), skipped: head.skipped };
      if (range?.isFirst !== false) onSkipped(skipped);
      if (layout === undefined) return;
      framer = new Framer(heap, layout, range?.firstLine ?? head.line, settings.maxRowSize);
      for await (const piece of head.rest()) for (const frame of framer.add(piece)) yield { ...frame, layout };
      for (const frame of framer.finish()) yield { ...frame, layout };
    } finally {
      framer?.discard();
      await pieces.return(undefined);
    }
  }
}
