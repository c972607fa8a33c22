import { createHash } from "node:crypto";
import type { Column } from "../../dsl/columns/column-type.js";
import { amended, RowfuseError, RunError } from "../../dsl/errors.js";
import { TEXT, WHOLE_NUMBER } from "../../dsl/workflow/ref.js";
import { recordValues } from "./checkpoint/recording.js";
import { type Row, rowsSlot, type Slot, valueSlot } from "./checkpoint/slots.js";
import { BOUNDS, type Finder, findItems, listOf } from "./find-items.js";
import type { TaskPlan } from "./plan.js";
import type { TaskRun } from "./task-run.js";
import { flowRequestOf, inTurn, withDatabases } from "./task-turns.js";
import type { Scope } from "./values/scope.js";

interface LoopItems {
  readonly length: number;
  at(index: number): Row;
  /** Whether they are those that an earlier attempt found. */
  readonly wereKept?: boolean;
}

const DIGEST = valueSlot("hash of items", TEXT);

/** A loop that is entered again goes on with the items that it had, whatever has become of their source. */
export async function itemsOf(loop: TaskRun): Promise<LoopItems> {
  const { scope, changes } = loop;
  const { progress } = scope.place;
  const plan = loop.plan as TaskPlan<"forEach">;
  const wereKept = [...progress.inner.values()].some(({ hasBegun }) => hasBegun) && progress.cells.has("items");
  if (!wereKept || !progress.has(slotOf(plan))) {
    const rows = await loop.job.footprints.follow(loop, () => findItems(plan.action.items, finderOf(loop)));
    const { secrets, secrecy } = scope.inputs;
    const isSecret = ({ name, type }: Column) =>
      secrecy.isSecret({ kind: "item", owner: plan.action.token, name, type });
    const secret = plan.action.items.columns.filter(isSecret).map(({ name }) => name);
    for (const name of secret) for (const row of rows) secrets.add(row[name]);
    // Items that hold secrets are found again, and known by a hash of all else in them.
    const isPlain = ([name, value]: [string, unknown]) => !secret.includes(name) && scope.canStore(String(value));
    const plain = rows.map((row) =>
      Object.entries(row)
        .filter(isPlain)
        .map(([, value]) => String(value)),
    );
    const digest = createHash("sha256").update(JSON.stringify(plain)).digest("hex");
    if (wereKept && progress.read(DIGEST) !== digest) {
      const reason = "The loop's items hold secrets, so the checkpoint did not keep them, and they have changed since.";
      throw new RunError({
        code: "not_restored",
        reason,
        hint: "Put them back as they were, or start again with --restart.",
      });
    }
    scope.write(changes, progress, slotOf(plan), rows, secret.length > 0);
    scope.write(changes, progress, DIGEST, digest);
    await recordValues(loop);
  }
  return { ...(keptItems(scope) as LoopItems), wereKept };
}

export function keptItems({ place: { plan, progress } }: Scope): LoopItems | undefined {
  if (plan.action.kind !== "forEach" || !progress.has({ id: "items" })) return undefined;
  return listOf(plan.action.items, progress.read(slotOf(plan as TaskPlan<"forEach">)) as readonly Row[]);
}

/** Of a range, only its bounds are kept. */
function slotOf({ action: { items } }: TaskPlan<"forEach">): Slot<readonly Row[]> {
  return rowsSlot(
    "items",
    items.kind === "range" ? BOUNDS.map((name) => ({ name, type: WHOLE_NUMBER })) : items.columns,
    Infinity,
  );
}

function finderOf(loop: TaskRun): Finder {
  const { services, folder, checkpoint } = loop.job;
  return {
    values: loop.scope,
    folder,
    checkpoint: checkpoint?.name,
    warn: (message) => loop.warn("no_files", message),
    readRows(endpoint) {
      const read = () =>
        withDatabases(loop, (databases) => services.readRows(endpoint, flowRequestOf(loop, databases)));
      // The flow that reads them is rowfuse's own, so the loop's place is the one to name.
      return inTurn(loop, read).catch((error) =>
        Promise.reject(error instanceof RowfuseError ? amended(error, { location: undefined }) : error),
      );
    },
  };
}
