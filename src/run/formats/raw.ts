import type { RawMode, RawSpec } from "../../../dsl/endpoints/raw-spec.js";
import { inputPlace } from "../../../runtime/connectors/input-files.js";
import { RawDestination } from "../../../runtime/connectors/raw/raw-destination.js";
import { RawSource } from "../../../runtime/connectors/raw/raw-source.js";
import { invalidOption } from "../../../runtime/values/invalid-option.js";
import type { Resolver } from "../../../runtime/workflow/values/resolver.js";
import { type Connectors, fileColumnOf, pathOf } from "../connector-settings.js";
import { refuseUnknownOptions } from "../options.js";

const MODES: readonly unknown[] = ["create", "createOnce", "append", "truncateAndAppend"] satisfies RawMode[];

export const connectors: Connectors<RawSpec> = {
  source(spec, { parameters, folder }, columns) {
    checkedMode(spec, parameters);
    return new RawSource(inputPlace(pathOf(spec, parameters), folder), columns, fileColumnOf(spec.options, columns));
  },
  destination: (spec, { parameters, folder }) =>
    new RawDestination(pathOf(spec, parameters), folder, checkedMode(spec, parameters), spec.order ?? []),
};

function checkedMode({ options }: RawSpec, parameters: Resolver): RawMode {
  refuseUnknownOptions(options, ["mode", "fileColumn"]);
  const mode = parameters.resolve(options.mode) ?? "create";
  if (MODES.includes(mode)) return mode as RawMode;
  throw invalidOption("mode", mode, 'Give "create", "createOnce", "append" or "truncateAndAppend".');
}
