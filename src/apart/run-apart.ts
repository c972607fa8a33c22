import { type ChildProcess, spawn } from "node:child_process";
import { on, once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serialize } from "node:v8";
import type { Compiled } from "../../compiler/compile.js";
import type { Step } from "../../compiler/graph/graph.js";
import { CompileError, RunError } from "../../dsl/errors.js";
import type { DataFlow } from "../../dsl/flow/data-flow.js";
import { Tallies } from "../../runtime/execution/tallies.js";
import type { Plan } from "../../runtime/plan/plan.js";
import type { Resolver } from "../../runtime/workflow/values/resolver.js";
import { resolverOf } from "../run/inputs.js";
import { jobOf } from "../run/lone-flow.js";
import type { RunOptions } from "../run/options.js";
import { type RunReport, reportOf, resultOf } from "../run/report.js";
import { withPlan } from "../run/with-plan.js";
import type { Command, PlanFile, Reply } from "./protocol.js";

type Ask = (command: Command) => Promise<Reply>;

/** Like `run`, one stage at a time. Each process commits its own files, so they are not replaced as one. */
export async function runApart(task: DataFlow, options: RunOptions = {}): Promise<RunReport & { processes: number }> {
  const started = performance.now();
  return withPlan(await jobOf(task, options), options, {
    isRun: false,
    async use(compiled, { usings, startTime, folder }, context) {
      const { graph, plan } = compiled;
      const parameters = resolverOf(plan.name, options.params);
      const file: PlanFile = {
        plan: JSON.stringify(plan),
        tuning: context.tuning,
        usings,
        startTime,
        folder,
        endpoints: graph.steps.flatMap((step) => endpointOf(step, parameters)),
        callbacks: graph.steps.map(callbackTexts),
      };
      const exchange = await mkdtemp(join(tmpdir(), "rowfuse-apart-"));
      await writeFile(join(exchange, "plan"), serialize(file));
      const children = sharingMemory(compiled).map((stages) => ({
        stages,
        ...startChild(join(exchange, "plan"), stages),
      }));
      try {
        await runPhases(plan, exchange, (stage) => children.find(({ stages }) => stages.includes(stage))?.ask as Ask);
        const tallies = new Tallies();
        for (const { ask } of children) {
          for (const entry of succeeded(await ask({ kind: "commit" })).tallies ?? []) tallies.add(...entry);
        }
        const report = reportOf(
          graph,
          resultOf(compiled, { tallies, operators: [] }, context),
          performance.now() - started,
        );
        return Object.assign(report, { processes: children.length });
      } finally {
        for (const { child } of children) if (child.connected) child.disconnect();
        await Promise.all(children.map(({ exited }) => exited));
        await rm(exchange, { recursive: true });
      }
    },
  });
}

async function runPhases({ phases }: Plan, exchange: string, askerOf: (stage: number) => Ask): Promise<void> {
  /** By origin: the file of what its stages have left of its chunks so far. */
  const files = new Map<number, string>();
  for (const [index, { origin, stages }] of phases.entries()) {
    let reply: Reply = {};
    for (const stage of files.has(origin) ? stages : [origin, ...stages]) {
      const to = join(exchange, `${index}-${stage}`);
      reply = await askerOf(stage)({ kind: "send", origin, stage, from: files.get(origin), to });
      files.set(origin, to);
      if (!reply.isInChunk) succeeded(reply);
    }
    succeeded(reply);
    const ended = stages.filter((stage) => !phases.slice(index + 1).some((later) => later.stages.includes(stage)));
    for (const stage of ended) succeeded(await askerOf(stage)({ kind: "finish", stage }));
  }
}

/** Each stage has a process to itself, except that code runs beside the tables that it probes and the groups that it fills. */
function sharingMemory({ graph, plan }: Compiled): number[][] {
  let groups = plan.stages.map((_, index) => [index]);
  for (const [index, { kind, steps }] of plan.stages.entries()) {
    const uses = (id: number) => (kind === "aggregate" ? id : graph.steps[id].behavior.table?.step) === steps[0];
    if (kind !== "aggregate" && kind !== "table") continue;
    const joined = groups.filter((group) =>
      group.some((stage) => stage === index || plan.stages[stage].steps.some(uses)),
    );
    groups = [...groups.filter((group) => !joined.includes(group)), joined.flat()];
  }
  return groups;
}

function startChild(planPath: string, stages: number[]): { child: ChildProcess; exited: Promise<unknown>; ask: Ask } {
  const program =
    "import(process.argv[1]).then((apart) => apart.serveStages(process.argv[2], JSON.parse(process.argv[3])))";
  const child = spawn(process.execPath, ["-e", program, import.meta.url, planPath, JSON.stringify(stages)], {
    stdio: ["ignore", "inherit", "inherit", "ipc"],
  });
  const exited = once(child, "exit");
  const died: Promise<Reply> = exited.then(() => ({
    error: { code: "worker_died", reason: "A stage's process ended." },
  }));
  const replies = on(child, "message");
  const ask = (command: Command) => {
    child.send(command, () => {});
    return Promise.race([replies.next().then(({ value }) => value[0] as Reply), died]);
  };
  return { child, exited, ask };
}

function succeeded(reply: Reply): Reply {
  if (reply.error !== undefined) throw new RunError(reply.error);
  return reply;
}

function endpointOf(step: Step, parameters: Resolver): PlanFile["endpoints"] {
  const { endpoint, outputs, database } = step.behavior;
  if (database !== undefined) refuse(step, "Its database's connections are in this process.");
  if (endpoint === undefined) return [];
  if (!("path" in endpoint) || endpoint.path === undefined) refuse(step, "Its rows are in this process.");
  const options = Object.entries("options" in endpoint ? endpoint.options : {}).map(([name, value]) => [
    name,
    parameters.resolve(value),
  ]);
  const spec = { kind: endpoint.kind, path: parameters.resolve(endpoint.path), options: Object.fromEntries(options) };
  return [{ step: step.id, spec: spec as never, schema: step.behavior.stores ?? outputs.main }];
}

function callbackTexts(step: Step): (string | undefined)[] {
  const closure = step.calls.find(({ closureReason }) => closureReason !== undefined);
  if (closure !== undefined) refuse(step, `Its callback is a closure: ${closure.closureReason}.`);
  return step.behavior.callbacks.map(({ analysis }) => analysis.text);
}

function refuse({ name, location }: Step, reason: string): never {
  throw new CompileError({ code: "invalid_argument", reason, step: name, location });
}
