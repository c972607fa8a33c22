// What a package's paths, tables and SQL will be, if its run is given no other values.
import { extname } from "node:path";
import type { Outline } from "../../../compiler/workflow/outline.js";
import { type FileText, labelOfRef, type Parameter, Ref } from "../../../dsl/workflow/ref.js";
import { ZEROS } from "../../../runtime/values/zeros.js";
import type { TaskPlan } from "../../../runtime/workflow/plan.js";
import type { Knowledge } from "../../../runtime/workflow/touches.js";
import { type Inputs, typed } from "../../../runtime/workflow/values/inputs.js";
import { type Local, Resolver } from "../../../runtime/workflow/values/resolver.js";
import { settingsOf } from "../values/secrets.js";

/** Text that only the run knows stands for itself, so two tasks that use one variable are taken to mean one place. */
class LikelyValues extends Resolver {
  readonly #outline: Outline;
  readonly #plan: TaskPlan;

  constructor(inputs: Inputs, outline: Outline, plan: TaskPlan) {
    super(inputs);
    this.#outline = outline;
    this.#plan = plan;
  }

  protected override parameter(parameter: Parameter): unknown {
    const binder = this.#outline.binderOf(this.#plan, parameter);
    if (binder === undefined) return super.parameter(parameter);
    const [, caller = binder] = this.#outline.lineageOf(binder);
    return new LikelyValues(this.inputs, this.#outline, caller).resolve(binder.action.params?.[parameter.name]);
  }

  protected override local(source: Local): unknown {
    const { type } = source;
    return type.kind === "string" ? labelOfRef(new Ref(source)) : typed(type, ZEROS[type.kind], "source");
  }

  protected override mapped(windowsPath: string): string {
    return (this.inputs.paths.covers(windowsPath) ? super.mapped(windowsPath) : windowsPath)
      .replace(/[\\/]+/g, "/")
      .toLowerCase();
  }

  /** An earlier task may be what writes the file. */
  protected override fileText(source: FileText): string {
    return labelOfRef(new Ref(source));
  }
}

export function likelyKnowledge(inputs: Inputs, outline: Outline, plan: TaskPlan): Knowledge {
  const values = new LikelyValues(inputs, outline, plan);
  function settingOf(setting: unknown): unknown {
    try {
      return values.resolve(setting);
    } catch {
      // Whatever is wrong with it is for the run to report.
      return (setting as Ref).source.kind === "computed" ? undefined : labelOfRef(setting);
    }
  }
  return {
    settingOf,
    textOf: settingOf,
    pathOf: (given) => given,
    isFolder: (path) => extname(path) === "",
    databaseOf(spec) {
      if (spec.dialect !== "connection") return undefined;
      const { name, connection, repointedTo, server, database } = spec.settings();
      const repointed = settingOf(repointedTo);
      const text = String(repointed || settingOf(connection) || name);
      // Two connection managers often lead to one database.
      const partOf = (own: unknown, keys: RegExp) =>
        (!repointed && settingOf(own)) || settingsOf(text).find(({ key }) => keys.test(key))?.value;
      const place = [
        partOf(server, /^(data source|server)$/) ?? text,
        partOf(database, /^(initial catalog|database)$/),
      ];
      return JSON.stringify(place).toLowerCase();
    },
  };
}
