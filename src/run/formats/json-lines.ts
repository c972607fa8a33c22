import type { JsonLinesSpec } from "../../../dsl/endpoints/json-lines-spec.js";
import { inputPlace } from "../../../runtime/connectors/input-files.js";
import { JsonLinesDestination } from "../../../runtime/connectors/json-lines/json-lines-destination.js";
import { JsonLinesSource } from "../../../runtime/connectors/json-lines/json-lines-source.js";
import { invalidOption } from "../../../runtime/values/invalid-option.js";
import { type Connectors, encodingOf, fileColumnOf, maxRowSizeOf, pathOf } from "../connector-settings.js";
import { flagOf, refuseUnknownOptions } from "../options.js";

const OPTIONS = ["maxRowSize", "fileColumn", "encoding", "append"];

export const connectors: Connectors<JsonLinesSpec> = {
  async source(spec, { parameters, folder }, columns) {
    refuseUnknownOptions(spec.options, OPTIONS);
    return new JsonLinesSource(inputPlace(pathOf(spec, parameters), folder), {
      maxRowSize: maxRowSizeOf(spec.options),
      fileColumn: fileColumnOf(spec.options, columns),
      encoding: await encodingOf(spec.options.encoding),
    });
  },
  async destination(spec, { parameters, folder }) {
    refuseUnknownOptions(spec.options, OPTIONS);
    const encoding = await encodingOf(spec.options.encoding);
    if (encoding !== undefined) throw invalidOption("encoding", encoding, "JSON Lines is written as UTF-8.");
    const append = flagOf("append", spec.options.append ?? false);
    return new JsonLinesDestination(pathOf(spec, parameters), folder, append);
  },
};
