import type { StepNode } from "../../dsl/steps/nodes.js";
import { labelOfRef, Ref } from "../../dsl/workflow/ref.js";

/** These are known by their last input. */
const WITH_REFERENCE = ["lookup", "cache", "join", "mergeJoin", "slowlyChangingDimension", "fuzzyLookup", "termLookup"];

/** The name of a step that was not given one. */
export function labelOf(node: StepNode): string {
  const detail = detailOf(node);
  const verb = node.kind === "destination" ? "to" : node.kind;
  return typeof detail === "string" ? `${verb} ${detail}` : node.kind;
}

/** The column, path or table that a step is about, as it was written. */
export function detailOf(node: StepNode): unknown {
  if ("name" in node) return node.name;
  if ("column" in node) return node.column;
  if (WITH_REFERENCE.includes(node.kind)) {
    const other = node.inputs[node.inputs.length - 1].node;
    return other.kind === "source" || other.kind === "cache" ? detailOf(other) : undefined;
  }
  const spec = "endpoint" in node ? node.endpoint?.spec : undefined;
  const path = spec !== undefined && "path" in spec ? spec.path : undefined;
  if (spec?.kind === "watermark") return labelOfSetting(spec.state.name);
  if (spec?.kind === "changes") return `changes to ${spec.name}`;
  if (spec?.kind === "table") return [spec.name].flat().map(labelOfSetting).join(".");
  return spec?.kind === "query" ? "query" : withoutSecrets(labelOfSetting(path));
}

/** A URL's login and query may hold a password or a token. */
const withoutSecrets = (path: unknown) =>
  typeof path === "string" ? path.replace(/^(\s*[a-z][\w+.-]+:\/\/)(?:[^/]*@)?([^?#]*).*/is, "$1$2") : path;

const labelOfSetting = (setting: unknown) => (setting instanceof Ref ? labelOfRef(setting) : setting);
