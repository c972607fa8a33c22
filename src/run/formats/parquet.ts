import type { ParquetSpec } from "../../../dsl/endpoints/parquet-spec.js";
import { inputPlace } from "../../../runtime/connectors/input-files.js";
import { invalidOption } from "../../../runtime/values/invalid-option.js";
import { type Connectors, fileColumnOf, pathOf } from "../connector-settings.js";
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
    timeUnit: choiceOf("timeUnit", options.timeUnit, ["micros", "millis", "nanos"]),
    offsets: choiceOf("offsets", options.offsets, ["fail", "utc", "text"]),
    compression: choiceOf("compression", options.compression, ["snappy", "gzip", "none"]),
  };
}

/** The first choice is the default. */
function choiceOf<const Choice extends string>(option: string, given: Choice | undefined, choices: Choice[]): Choice {
  if (given === undefined || choices.includes(given)) return given ?? choices[0];
  throw invalidOption(option, given, `Give one of ${choices.map((choice) => `"${choice}"`).join(", ")}.`);
}
