import type { RawMode, RawSpec } from "../../../dsl/endpoints/raw-spec.js";
import { inputPlace } from "../../../runtime/connectors/input-files.js";
import { RawDestination } from "../../../runtime/connectors/raw/raw-destination.js";
import { RawSource } from "../../../runtime/connectors/raw/raw-source.js";
import { type Connectors, choiceOf, fileColumnOf, pathOf } from "../connector-settings.js";
import { refuseUnknownOptions } from "../options.js";

export const connectors: Connectors<RawSpec> = {
  source(spec, { parameters, folder }, columns) {
    checkedMode(spec);
    return new RawSource(inputPlace(pathOf(spec, parameters), folder), columns, fileColumnOf(spec.options, columns));
  },
  destination: (spec, { parameters, folder }) =>
    new RawDestination(pathOf(spec, parameters), folder, checkedMode(spec), spec.order ?? []),
};

function checkedMode({ options }: RawSpec): RawMode {
  refuseUnknownOptions(options, ["mode", "fileColumn"]);
  return (
    choiceOf("mode", options.mode ?? undefined, ["create", "createOnce", "append", "truncateAndAppend"]) ?? "create"
  );
}
