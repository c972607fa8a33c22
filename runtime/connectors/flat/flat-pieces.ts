import type { Block } from "../../batch/block.js";
import type { ReadContext } from "../../plan/connectors.js";
import type { InputFile } from "../input-files.js";
import { openBytes } from "../open-bytes.js";
import { piecesOfStream, readPieces } from "../read-pieces.js";
import { hasBinaryFields, takesRaggedRows } from "./dialects.js";
import type { FlatSettings } from "./file-layout.js";

/** A file's text as UTF-8, unless its fields must be cut from its own bytes. */
export function piecesOfFlatFile(file: InputFile, context: ReadContext, settings: FlatSettings): AsyncGenerator<Block> {
  return keepsOwnBytes(settings)
    ? piecesOfStream(openBytes(file, context.signal), context)
    : readPieces(file, context, settings.encoding, takesRaggedRows(settings.dialects[0]));
}

export function keepsOwnBytes({ encoding, dialects: [first] }: FlatSettings): boolean {
  return first.kind === "fixed" && first.unit === "bytes" && (encoding !== undefined || hasBinaryFields(first));
}
