import type { ParquetSpec } from "../../../dsl/endpoints/parquet-spec.js";
import { inputPlace } from "../../../runtime/connectors/input-files.js";
import { type Connectors, choiceOf, fileColumnOf, pathOf } from "../connector-settings.js";
import { refuseUnknownOptions } from "../options.js";

export const connectors: Connectors<ParquetSpec> = {
  async source(spec, { parameters, folder }, columns) {
    settingsOf(spec);
    const { ParquetSource } = await import("../../../runtime/connectors/parquet/parquet-source.js");
    return new ParquetSource(
      inputPlace(pathOf(spec, parameters), folder),
      columns,
      fileColumnOf(spec.options, columns),
    );
  },
  async destination(spec, { parameters, folder }) {
    const { ParquetDestination } = await import("../../../runtime/connectors/parquet/parquet-destination.js");
    return new ParquetDestination(pathOf(spec, parameters), folder, settingsOf(spec));
  },
};

function settingsOf({ options }: ParquetSpec) {
  refuseUnknownOptions(options, ["timeUnit", "offsets", "compression", "fileColumn"]);
  return {
    timeUnit: choiceOf("timeUnit", options.timeUnit, ["micros", "millis", "nanos"]) ?? "micros",
    offsets: choiceOf("offsets", options.offsets, ["fail", "utc", "text"]) ?? "fail",
    compression: choiceOf("compression", options.compression, ["snappy", "gzip", "none"]) ?? "snappy",
  };
}
