import type { GivenOptions, NodeOf } from "../../dsl/steps/nodes.js";
import { readOffset } from "../../dsl/values/iso-read.js";
import { conversionOf } from "../../runtime/conversions/conversion.js";
import type { ConversionPlan } from "../../runtime/conversions/conversion-plan.js";
import { code, data } from "../codegen/code.js";
import type { Behavior, EmitContext } from "../graph/graph.js";
import type { StepCheck } from "../graph/step-check.js";
import { fitsUnchanged } from "../scalars/widening.js";
import { describeChange, resultName, resultType, textOption } from "./changed-column.js";

export function describeConvert({ column, type, options }: NodeOf<"convert">, check: StepCheck): Behavior {
  check.options(["as", "format", "locale", "offset", "twoDigitYearMax", "onError", "onTruncation"]);
  const source = check.column(column);
  const declared = check.declared(resultName(source, options, check), type, check.onError());
  const { name, onError } = declared;
  const modes = ["fail", "redirect", "null", "cut", "round"] as const;
  const onTruncation = options.onTruncation === undefined ? onError : check.choice("onTruncation", modes);
  const plan: ConversionPlan = {
    from: source.type,
    to: resultType(declared.type, source, [onTruncation]),
    shortening: onTruncation === "cut" || onTruncation === "round" ? onTruncation : undefined,
    format: textOption("format", options, "dd/MM/yyyy", check),
    locale: textOption("locale", options, "de-DE", check),
    offsetMinutes: offsetOption(options, check),
    twoDigitYearMax: yearOption(options, check),
  };
  check.settings(() => conversionOf(plan));

  const isUnchanged = fitsUnchanged(plan.from, plan.to) && plan.offsetMinutes === undefined;
  const changer = ({ segment }: EmitContext) => code`${segment.use("conversions")}.conversionOf(${data(plan)})`;
  const result = { name, type: plan.to };
  return describeChange({ source, result, onError, onTruncation, changer: isUnchanged ? undefined : changer }, check);
}

function offsetOption(options: GivenOptions, check: StepCheck): number | undefined {
  const text = textOption("offset", options, "+01:00", check);
  const minutes = text === undefined ? undefined : readOffset(text, 0);
  if (!Number.isNaN(minutes)) return minutes;
  const hint = 'Give "Z", or a fixed offset from "-14:00" to "+14:00".';
  return check.refuseOption("offset", text, hint);
}

function yearOption({ twoDigitYearMax: year }: GivenOptions, check: StepCheck): number | undefined {
  if (year === undefined || (typeof year === "number" && Number.isInteger(year) && year >= 100 && year <= 9999)) {
    return year;
  }
  const hint = "Give the latest year that two digits can mean, such as 2049.";
  return check.refuseOption("twoDigitYearMax", year, hint);
}
