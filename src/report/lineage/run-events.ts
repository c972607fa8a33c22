// The option `onLineage`: a start and an end for each run of a data flow, and for the workflow around them.
import { randomUUID } from "node:crypto";
import type { Graph } from "../../../compiler/graph/graph.js";
import { CancelledError } from "../../../dsl/errors.js";
import { DataFlow } from "../../../dsl/flow/data-flow.js";
import type { Task } from "../../../dsl/workflow/task.js";
import type { Bindings } from "../../../runtime/execution/bindings.js";
import type { Secrets } from "../../../runtime/values/secrets.js";
import type { Overseer } from "../../run/flow-job.js";
import type { Oversight, Watching } from "../../run/watching.js";
import { originsOfStored } from "./column-origins.js";
import { datasetsOf, type Written } from "./datasets.js";
import { Delivery } from "./delivery.js";
import type { LineageEvent, LineageListener, RunOfJob } from "./event.js";
import { facet, PROVENANCE } from "./facets.js";
import { type FailedFlow, failureText } from "./failure-text.js";
import { type Place, Places } from "./places.js";
import { scriptOf } from "./sql-text.js";

interface Subject extends RunOfJob {
  readonly jobType: "DATA_FLOW" | "WORKFLOW";
  readonly parent?: RunOfJob;
}

interface Details {
  readonly places?: readonly Place[];
  readonly query?: string;
  readonly written?: Written;
  readonly failure?: string;
}

export function runEvents(task: Task, listener: LineageListener, { onWarning = warn }: Watching): Oversight {
  const namespace = process.env.OPENLINEAGE_NAMESPACE || "rowfuse";
  const newRunOf = (name: string): RunOfJob => ({ run: { runId: randomUUID() }, job: { namespace, name } });
  const parent = task instanceof DataFlow ? undefined : newRunOf(task.name);
  const workflow: Subject | undefined = parent && { ...parent, jobType: "WORKFLOW" };
  const [delivery, places] = [new Delivery(listener), new Places()];
  /** Each pass of a loop has the same graph. */
  const traced = new WeakMap<Graph, Written["origins"]>();

  function originsOf(graph: Graph): Written["origins"] {
    if (!traced.has(graph)) traced.set(graph, originsOfStored(graph));
    return traced.get(graph) as Written["origins"];
  }

  const oversee: Overseer = async (job, perform) => {
    const subject: Subject = { ...newRunOf(job.task), jobType: "DATA_FLOW", parent };
    const { graph } = job;
    const { parameters } = job.surroundings;
    let hasStarted = false;
    /** They stay empty for a flow that is skipped, since that is never bound. */
    let details: Details = {};
    function start(bindings?: Bindings): void {
      if (hasStarted) return;
      hasStarted = true;
      delivery.send(() => {
        if (bindings) details = { places: places.of(job, bindings), query: scriptOf(graph.steps, parameters) };
        return eventOf("START", subject, details);
      });
    }
    try {
      const result = await perform({ ...job, onBound: start }).finally(start);
      delivery.send(() => eventOf("COMPLETE", subject, { ...details, written: { result, origins: originsOf(graph) } }));
      return result;
    } catch (error) {
      const flow = details.places && { steps: graph.steps, places: details.places };
      delivery.send(() => stopOf(error, parameters.inputs.secrets, subject, details, flow));
      throw error;
    }
  };

  if (workflow) delivery.send(() => eventOf("START", workflow));
  return {
    oversee,
    async end(ending) {
      const { error, secrets } = ending;
      if (workflow)
        delivery.send(() => ("error" in ending ? stopOf(error, secrets, workflow) : eventOf("COMPLETE", workflow)));
      const warning = await delivery.finish();
      if (warning !== undefined) onWarning(secrets.mask(warning));
    },
  };
}

function warn(message: string): void {
  process.emitWarning(message, { type: "RowfuseWarning", code: "lineage_failed" });
}

function stopOf(error: unknown, secrets: Secrets, subject: Subject, details?: Details, flow?: FailedFlow) {
  if (error instanceof CancelledError) return eventOf("ABORT", subject, details);
  return eventOf("FAIL", subject, { ...details, failure: failureText(error, secrets, flow) });
}

function eventOf(
  eventType: LineageEvent["eventType"],
  { run, job, jobType, parent }: Subject,
  { places = [], query, written, failure }: Details = {},
): LineageEvent {
  const errorMessage = failure
    ? facet("ErrorMessageRunFacet", { message: failure, programmingLanguage: "JavaScript" })
    : undefined;
  return {
    eventType,
    eventTime: new Date().toISOString(),
    ...PROVENANCE,
    run: { ...run, facets: { parent: parent && facet("ParentRunFacet", { ...parent, root: parent }), errorMessage } },
    job: {
      ...job,
      facets: {
        jobType: facet("JobTypeJobFacet", { processingType: "BATCH", integration: "ROWFUSE", jobType }),
        sql: query ? facet("SQLJobFacet", { query }) : undefined,
      },
    },
    ...datasetsOf(places, written),
  };
}
