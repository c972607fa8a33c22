// Finds the tasks that read or undo what another may be writing, as far as their text shows. The run finds the rest.
import type { DatabaseSpec } from "../../dsl/endpoints/database-spec.js";
import { labelOfRef, Ref } from "../../dsl/workflow/ref.js";
import { Clashes, reasonOf } from "../../runtime/workflow/clashes.js";
import type { TaskPlan } from "../../runtime/workflow/plan.js";
import { type Order, RACE_HINT, Races } from "../../runtime/workflow/races.js";
import { type Knowledge, touchesOf } from "../../runtime/workflow/touches.js";
import { type Outline, refuse } from "./outline.js";
import { sourcesIn } from "./settings.js";

export function orderAmong(outline: Outline): Order {
  return {
    mayOverlap: (plan) =>
      outline.levelsOf(plan).some(({ outer }) => outer.tasks.length > 1 && outer.action.kind !== "sequence"),
    areUnordered: (one, other) => outline.whereConcurrent(one, other) !== undefined,
    isSureBefore: (first, second) => outline.isSureBefore(first, second),
    mayPoll: (plan) =>
      plan.action.kind !== "dataFlow" && outline.loopsAround(plan).some(({ action }) => action.kind === "forLoop"),
  };
}

export function checkOrder(outline: Outline): Order {
  const order = orderAmong(outline);
  const races = new Races(order, (reader, writer) => outline.areRivals(reader, writer));
  const all = outline.plans
    .filter(order.mayOverlap)
    .map((plan) => ({ plan, touches: touchesOf(plan, knowledgeOf(outline, plan)) }));
  // All the writes come first, as they decide what a read may be after.
  for (const isRead of [false, true]) {
    for (const { plan, touches } of all) {
      const race = races.add(
        plan,
        touches.filter(({ does }) => (does === "reads") === isRead),
      );
      if (race === undefined) continue;
      refuse(plan, "unordered_read", `It reads ${race.title} while ${race.writer.path} may be writing it.`, RACE_HINT);
    }
  }
  const clashes = new Clashes(order, (one, other) => outline.areRivals(one, other));
  for (const { plan, touches } of all) clashes.note(plan, touches);
  for (const { plan, touches } of all) {
    const clash = clashes.find(plan, touches);
    if (clash !== undefined) refuse(plan, "unordered_write", reasonOf(clash, plan), RACE_HINT);
  }
  return order;
}

/** A Ref stands for itself, if it is the same for every task that spells it alike. */
function knowledgeOf(outline: Outline, plan: TaskPlan): Knowledge {
  const isFixed = (settings: unknown) =>
    [...sourcesIn(settings)].every((source) =>
      source.kind === "param"
        ? !outline.binderOf(plan, source)
        : source.kind === "env" || ("parts" in source && source.kind !== "windowsPath"),
    );
  return {
    settingOf: (setting) => (!(setting instanceof Ref) ? setting : isFixed(setting) ? labelOfRef(setting) : undefined),
    textOf: (setting) => (setting instanceof Ref ? undefined : setting),
    pathOf: (given) => given,
    isFolder: () => undefined,
    databaseOf(spec) {
      const address = addressOf(spec);
      return isFixed(address) ? JSON.stringify(address.map(labelOfRef)) : undefined;
    },
  };
}

function addressOf(spec: DatabaseSpec): unknown[] {
  const { connection, user } = spec.settings();
  if (spec.dialect !== "connection") return [spec.dialect, connection, user];
  const { name, server, database } = spec.settings();
  return [spec.dialect, connection, user, name, server, database];
}
