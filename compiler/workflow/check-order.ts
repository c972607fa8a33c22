// A task that reads a file or a table while another writes it would get the old rows or the new, by chance.
import type { EndpointSpec } from "../../dsl/endpoints/endpoint.js";
import { labelOfRef } from "../../dsl/workflow/ref.js";
import type { TaskPlan } from "../../runtime/workflow/plan.js";
import { isDevice, pathOfEndpoint } from "../../runtime/workflow/targets.js";
import { type Outline, refuse } from "./outline.js";
import { endpointsOf } from "./plan-tasks.js";
import { sourcesIn } from "./settings.js";

interface Place {
  readonly title: string;
  /** The settings that say where it is. */
  readonly address: readonly unknown[];
}

export function checkOrder(outline: Outline): void {
  const placesOf = (plan: TaskPlan, specs: readonly EndpointSpec[]) =>
    specs
      .flatMap((spec) => placeOf(spec) ?? [])
      .filter(({ address }) => isFixed(outline, plan, address))
      .map((place) => ({ ...place, plan, key: JSON.stringify(place.address.map(labelOfRef)) }));
  const written = outline.plans.flatMap((plan) => placesOf(plan, plan.destinations));
  for (const reader of outline.plans) {
    for (const read of placesOf(reader, endpointsOf(reader.action, outline.graphs.get(reader.action), "source"))) {
      const rival = written.find(({ plan, key }) => key === read.key && outline.areRivals(reader, plan));
      if (rival === undefined) continue;
      refuse(
        reader,
        "unordered_read",
        `It reads ${read.title} while ${rival.plan.path} may be writing it.`,
        "Tasks run at the same time unless they are linked. Put these in a sequence(), or link them with .after().",
      );
    }
  }
}

/** Undefined for a `connection()`, so that an imported package runs in the order that it had. */
function placeOf(spec: EndpointSpec): Place | undefined {
  if (spec.kind === "table") {
    const { database, name } = spec;
    if (database.dialect === "connection") return undefined;
    const title = `the table ${[name].flat().map(labelOfRef).join(".")}`;
    return {
      title,
      address: [database.dialect, database.settings().connection, database.settings().user, name].flat(),
    };
  }
  const path = pathOfEndpoint(spec);
  if (path === undefined || isDevice(labelOfRef(path))) return undefined;
  // Writing any sheet replaces the whole workbook.
  return { title: labelOfRef(path), address: [path] };
}

/** Whether settings are the same for every task that spells them alike. A Windows path is an imported package's. */
const isFixed = (outline: Outline, plan: TaskPlan, settings: unknown): boolean =>
  [...sourcesIn(settings)].every((source) =>
    source.kind === "param"
      ? !outline.binderOf(plan, source)
      : source.kind === "env" || ("parts" in source && source.kind !== "windowsPath"),
  );
