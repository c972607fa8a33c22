// Why a script, a statement or an operation must be done by the process that submits the run, if it must.
import { whyDependent } from "../../../compiler/spread/independence.js";
import { setBySql } from "../../../compiler/workflow/assignments.js";
import type { Outline } from "../../../compiler/workflow/outline.js";
import type { ActionOf } from "../../../dsl/workflow/actions.js";
import { Ref } from "../../../dsl/workflow/ref.js";
import { needsSoleTurn } from "../../../runtime/workflow/task-turns.js";
import type { Resolver } from "../../../runtime/workflow/values/resolver.js";
import { patchedMembers } from "../../run/probe-prototypes.js";
import { shadowedNames } from "../../run/probe-scopes.js";
import { holdsSecret, isLoginOnlyHere, readsSecret } from "../shipping.js";
import { analysisOf, type ErrandPlan, settingsOfErrand } from "./errand-settings.js";

const SENSITIVE = "it reads or gives a sensitive value";

export const isProgram = ({ action }: ErrandPlan): boolean =>
  action.kind === "operation" && action.family === "process";

/** What is the same each time that it runs. A program always gains by having a machine to itself. */
export async function whyAlwaysHere(plan: ErrandPlan, outline: Outline): Promise<string | undefined> {
  const { action } = plan;
  const dependence = isProgram(plan) ? undefined : whyDependent(plan, outline);
  if (dependence !== undefined) return dependence;
  if (action.kind === "script") return closureReasonOf(action);
  if (action.kind === "execute") return action.into && "its rows are for this process";
  const { server } = action.settings() as { server?: { protocol?: string; hostKey?: unknown } };
  return server?.protocol === "sftp" && server.hostKey === undefined
    ? "it trusts the known hosts of this machine"
    : undefined;
}

/** What depends on its values. Neither a secret that it is given nor one that it finds may pass through the shared folder. */
export function whyHereNow(plan: ErrandPlan, values: Resolver): string | undefined {
  const { action } = plan;
  const { own, login } = settingsOfErrand(plan);
  const found = [
    ...(action.results ?? []).map((column) => new Ref({ kind: "result", owner: action, ...column })),
    ...setBySql(plan).map((variable) => new Ref(variable)),
  ];
  if (values.inputs.secrecy.hasSecretResults(plan) || readsSecret([own, found], values)) return SENSITIVE;
  if (holdsSecret(own, values) || (login !== undefined && isLoginOnlyHere(login, values))) return SENSITIVE;
  if (action.kind === "operation" && action.family === "download" && mayHoldToken(own, values))
    return "its headers or the query of its URL may hold a secret";
  return needsSoleTurn(plan, values) ? "its database serves one task at a time" : undefined;
}

async function closureReasonOf(script: ActionOf<"script">): Promise<string | undefined> {
  const { closureReason, globals, nameKeeper, members } = analysisOf(script);
  if (closureReason !== undefined) return `it is a closure, which ${closureReason}`;
  const [shadowed] = await shadowedNames([{ fn: script.run, names: globals, nameKeeper }]);
  const [name] = [...shadowed, ...patchedMembers(members)];
  return name && `it is a closure, which captures \`${name}\``;
}

function mayHoldToken({ url, headers = {} }: { url?: unknown; headers?: object }, values: Resolver): boolean {
  return Object.keys(headers).length > 0 || /[?@]/.test(String(values.resolve(url)));
}
