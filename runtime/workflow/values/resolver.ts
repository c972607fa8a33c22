import { hostname, userInfo } from "node:os";
import { CompileError, RowfuseError, RunError } from "../../../dsl/errors.js";
import { OffsetDateTime } from "../../../dsl/values/offset-date-time.js";
import {
  type Computation,
  type DeclaredVariable,
  type EnvironmentVariable,
  type Fact,
  type FileText,
  labelOfRef,
  type OwnedValue,
  type Parameter,
  Ref,
  type Template,
} from "../../../dsl/workflow/ref.js";
import type { SystemName } from "../../../dsl/workflow/system.js";
import { clockAt, type StartTime } from "../../expressions/clock.js";
import { codecOf } from "../../values/codecs.js";
import { fromPortable, toPortable } from "../../values/portable.js";
import { problemOf } from "../../values/problem.js";
import { type Inputs, typed } from "./inputs.js";
import { readFileText } from "./read-file-text.js";

/** What has a value only within a workflow. */
export type Local = DeclaredVariable | OwnedValue | Fact;

/** Gives Refs their values. As it is, it serves a data flow that runs by itself. */
export class Resolver {
  readonly inputs: Inputs;

  constructor(inputs: Inputs) {
    this.inputs = inputs;
  }

  /** A setting's value: its own, unless it is a Ref. */
  resolve(setting: unknown): unknown {
    if (!(setting instanceof Ref)) return setting;
    const { source } = setting;
    switch (source.kind) {
      case "param":
        return this.parameter(source);
      case "env":
        return this.environment(source);
      case "path":
      case "text":
        return this.#joined(source);
      case "windowsPath":
        return this.mapped(this.#joined(source));
      case "fileText":
        return this.fileText(source);
      case "computed":
        return this.computed(source);
      case "system":
        return this.system(source.name as SystemName);
      default:
        return this.local(source);
    }
  }

  /** A read-only copy of plain data, with the value of each Ref in it. */
  resolveAll(data: object): object {
    return fromPortable(toPortable(data, (ref) => this.resolve(ref))) as object;
  }

  /** Whether it has its value from a `childWorkflow`, and not from the run. */
  isArgument(_parameter: Parameter): boolean {
    return false;
  }

  protected parameter(parameter: Parameter): unknown {
    return this.inputs.parameter(parameter);
  }

  protected environment(variable: EnvironmentVariable): string {
    const { name } = variable;
    const value = process.env[name];
    if (value === undefined)
      throw new CompileError({ code: "missing_parameter", reason: `The environment variable ${name} is not set.` });
    if (this.inputs.secrecy.isSecret(variable)) this.inputs.secrets.add(value);
    return value;
  }

  protected local({ kind, name }: Local): unknown {
    if (kind === "result") {
      const reason = `The ${name} is known only after its task has run, so no step of this data flow can use it.`;
      const hint =
        "Use it in a later task of a workflow, read it with report.value(), or join the flow to .aggregate([], ...) of itself.";
      throw new CompileError({ code: "invalid_parameter", reason, hint });
    }
    const reason = `${JSON.stringify(name)} has a value only within its workflow.`;
    throw new CompileError({ code: "unknown_variable", reason, hint: "Run the workflow, or use a param() here." });
  }

  protected system(name: SystemName): unknown {
    const { inputs } = this;
    const facts: Record<SystemName, () => unknown> = {
      executionId: () => inputs.execution.id,
      startTime: () => momentOf(inputs.execution.startTime),
      taskStartTime: () => facts.startTime(),
      workflowName: () => inputs.name,
      taskName: () => inputs.name,
      machineName: hostname,
      userName,
    };
    return facts[name]();
  }

  protected mapped(windowsPath: string): string {
    const { paths, secrets } = this.inputs;
    const local = paths.localOf(windowsPath);
    if (secrets.areIn(windowsPath) && !secrets.areIn(local)) secrets.add(local);
    return local;
  }

  protected fileText(source: FileText): string {
    const { paths, secrecy, secrets } = this.inputs;
    const text = readFileText(this.#joined({ kind: "path", parts: [source.path] }), paths.folder);
    if (secrecy.isSecret(source)) secrets.add(text);
    return text;
  }

  protected computed(computation: Computation): unknown {
    const { secrets } = this.inputs;
    const { inputs, evaluate } = this.inputs.formulaOf(computation);
    let usesSecret = false;
    const portable = toPortable(inputs, (ref) => {
      const value = this.resolve(ref);
      usesSecret ||= secrets.areIn(String(value));
      return value;
    });
    try {
      const value = typed(computation.type, evaluate(fromPortable(portable) as object), "computed");
      if (usesSecret && typeof value === "string") secrets.add(value);
      return value;
    } catch (thrown) {
      if (thrown instanceof RowfuseError) throw thrown;
      const {
        code,
        reason,
        details: { cause, ...details },
      } = problemOf(thrown);
      throw new RunError({ code, reason, ...details, location: computation.location }, { cause });
    }
  }

  #joined({ kind, parts }: Template): string {
    const texts = parts.map((part) => {
      const value = this.resolve(part);
      if (value instanceof Uint8Array) return codecOf({ kind: "bytes" }).format(value);
      if (value !== null || kind === "text") return String(value ?? "");
      const reason = `The part ${labelOfRef(part)} of the path is null.`;
      throw new CompileError({ code: "invalid_parameter", reason, hint: "Set it, or declare a default." });
    });
    return texts.join("");
  }
}

export function momentOf(time: StartTime): OffsetDateTime {
  const { local } = clockAt(time);
  return new OffsetDateTime(local.epochDay, local.ticks, time.offsetMinutes);
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run as a number that has no name.
    return String(process.getuid?.());
  }
}
