import { Findings, Unmapped } from "../findings.js";
import type { Project } from "../project.js";
import type { Tables } from "../read/configuration-tables.js";
import { configure, type Outside } from "../read/configurations.js";
import { annotationsOf } from "../read/package.js";
import type { Xml } from "../read/xml.js";
import type { Scope } from "../scope.js";
import { passwordsIn } from "../values/secrets.js";
import { call } from "../write/code.js";
import { contentsOf, limitsOf, notesOf, withControls } from "./executable.js";
import { Task } from "./task.js";

const SAVES_CHECKPOINTS =
  "A workflow always keeps a checkpoint, in its own format. Run it with --resume to go on from one.";

export function convertPackage(
  project: Project,
  root: Xml,
  open: (findings: Findings) => Scope,
  tables: Tables,
): Scope {
  const findings = new Findings();
  const { outside, unmapped } = configure(root, project, project.source, tables, findings);
  const scope = open(findings);
  const { unit } = scope;
  const task = new Task(scope);
  unit.annotations = annotationsOf(root);
  // A task may set a password before the one that shows it to be one is converted.
  for (const reference of root.descendants("PropertyExpression").flatMap(passwordsIn)) scope.find(reference)?.conceal();
  for (const message of unmapped) task.leave(new Unmapped(message));
  for (const setting of outside) task.attempt(() => takeFromOutside(setting, scope));
  for (const provider of root.all("LogProvider"))
    findings.note(
      `log provider ${provider.name}`,
      "SSIS's log is not written. Run with --log FILE to keep the events.",
    );
  if (root.flag("SaveCheckpoints")) findings.note("package", SAVES_CHECKPOINTS);

  const { tasks } = contentsOf(task, false);
  const limits = task.attempt(() => forcedLimits(root) ?? limitsOf(scope));
  const concurrency = root.number("MaxConcurrentExecutables");
  const controls = withControls(task);
  // A parent may give a value to a parameter that nothing here reads.
  for (const parameter of scope.variables.filter(({ namespace }) => namespace === "$Package"))
    task.attempt(() => parameter.readIn(scope));
  const { variables, parameters } = unit.declareVariables();
  const options = {
    variables: variables.length > 0 ? variables : undefined,
    parameters: parameters.length > 0 ? parameters : undefined,
    concurrency: concurrency >= 1 ? Math.trunc(concurrency) : undefined,
    ...limits,
  };
  unit.module.exportDefault(task.finished(call("workflow", scope.name, tasks, options), controls), notesOf(scope));
  return scope;
}

function forcedLimits(root: Xml): { maxErrors: number } | undefined {
  const result = root.number("ForceExecutionResult", -1);
  if (result > 0) throw new Unmapped("A package's ForceExecutionResult is mapped only for Success.");
  return result === 0 ? { maxErrors: Number.POSITIVE_INFINITY } : undefined;
}

function takeFromOutside({ owner, property, from, name }: Outside, scope: Scope): void {
  const variable = scope.variables.find(({ element }) => element === owner);
  if (variable === undefined || property !== "Value")
    throw new Unmapped(
      `A configuration sets ${property} of ${owner.name} from the ${from}'s variable ${name}. Give it as a parameter.`,
    );
  if (from === "environment") variable.from = { environment: name };
  else {
    variable.from = "parent";
    scope.surroundings.fromParent.set(variable, name);
    variable.readIn(scope);
  }
}
