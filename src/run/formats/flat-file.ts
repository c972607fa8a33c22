import type { Schema } from "../../../dsl/columns/column-type.js";
import type { CsvSpec, FixedWidthSpec } from "../../../dsl/endpoints/flat-file-spec.js";
import type { FlatSettings } from "../../../runtime/connectors/flat/file-layout.js";
import { FlatDestination } from "../../../runtime/connectors/flat/flat-destination.js";
import { FlatSource } from "../../../runtime/connectors/flat/flat-source.js";
import { inputPlace } from "../../../runtime/connectors/input-files.js";
import { invalidOption } from "../../../runtime/values/invalid-option.js";
import {
  type Connectors,
  encodingOf,
  fileColumnOf,
  type Given,
  maxRowSizeOf,
  pathOf,
  type Role,
} from "../connector-settings.js";
import { flagOf, refuseUnknownOptions } from "../options.js";
import { delimitedDialects } from "./delimited-dialects.js";
import { fieldRulesOf } from "./field-rules.js";
import { writeSettingsOf } from "./flat-writing.js";

type Spec = CsvSpec | FixedWidthSpec;

const MOST_SKIPPED = 1_000_000;
const SHARED =
  "header rowDelimiter encoding nulls formats locale skipRows skipFooter trim retainNulls allowEmpty fileColumn maxRowSize append preamble";
const OPTIONS = {
  csv: `delimiter qualifier ragged unquoted quote unchecked escape forExcel ${SHARED}`.split(" "),
  fixedWidth: `widths widthsIn rowWidth pad overflow ${SHARED}`.split(" "),
};

export const connectors: Connectors<Spec> = {
  async source(spec, { parameters, folder }, columns) {
    const settings = await settingsOf(spec, columns, "source");
    const [dialect] = settings.dialects;
    const Source =
      dialect.kind === "fixed" && dialect.unit === "bytes"
        ? (await import("../../../runtime/connectors/flat/byte-width-source.js")).ByteWidthSource
        : FlatSource;
    return new Source(inputPlace(pathOf(spec, parameters), folder), settings);
  },

  async destination(spec, { parameters, folder }, columns) {
    const settings = await settingsOf(spec, columns, "destination");
    const writing = writeSettingsOf({ ...spec.options }, columns, settings.encoding);
    return new FlatDestination(pathOf(spec, parameters), folder, { ...settings, ...writing });
  },
};

/** One endpoint can be both read and written, so the options that are for the other role are passed over. */
async function settingsOf(spec: Spec, columns: Schema, role: Role): Promise<FlatSettings> {
  refuseUnknownOptions(spec.options, OPTIONS[spec.kind]);
  const given: Given = { ...spec.options };
  const isRead = role === "source";
  const trims = flagOf("trim", given.trim ?? false) && isRead;
  const header = flagOf("header", given.header ?? spec.kind === "csv");
  const fileColumn = isRead ? fileColumnOf(spec.options, columns) : undefined;
  const inFile = columns.filter(({ name }) => name !== fileColumn);
  if (inFile.length === 0) throw invalidOption("fileColumn", fileColumn, "Declare one of the file's own columns too.");
  const encoding = await encodingOf(given.encoding, role);
  const dialects =
    spec.kind === "csv"
      ? delimitedDialects(given, role, trims, isRead && header ? undefined : inFile)
      : [(await import("./fixed-dialect.js")).fixedDialect(given, inFile, role, encoding)];
  const countOf = (option: string) => {
    const count = given[option] ?? 0;
    if (Number.isInteger(count) && (count as number) >= 0 && (count as number) <= MOST_SKIPPED)
      return isRead ? (count as number) : 0;
    throw invalidOption(option, count, `Give a whole number from 0 to ${MOST_SKIPPED}.`);
  };
  return {
    columns,
    fields: fieldRulesOf(given, columns, role, fileColumn),
    trims,
    fileColumn,
    dialects,
    mayBePadded: given.trim === undefined && !Array.isArray(given.delimiter),
    header,
    trustsFirstHeader: given.skipRows !== undefined || !isRead,
    skipRows: countOf("skipRows"),
    skipFooter: countOf("skipFooter"),
    // A file without a header is empty when it has no rows.
    allowEmpty: flagOf("allowEmpty", given.allowEmpty ?? !header),
    encoding,
    maxRowSize: maxRowSizeOf(spec.options),
  };
}
