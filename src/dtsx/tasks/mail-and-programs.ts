import { Connection } from "../connection.js";
import type { Scope } from "../scope.js";
import { TEXT } from "../values/types.js";
import { Code, call, js, member } from "../write/code.js";
import { assignment } from "./assignments.js";
import { type Work, withTimeout } from "./task.js";

export function mailOf(scope: Scope): Work {
  const { data } = scope.element;
  const setting = (property: string, saved = property) => scope.setting(property, data.get(saved), TEXT) || undefined;
  const [kind, source] = [data.get("MessageSourceType") ?? "DirectInput", data.get("MessageSource") ?? ""];
  const bodies: Record<string, () => Code> = {
    Variable: () => scope.read(source).code,
    FileConnection: () => call("fileText", new Connection(source, scope).path()),
  };
  const attached = data.all("Attachment").flatMap(({ attributes, text }) => [...attributes.values()][0] ?? text);
  const listed = (scope.setting("FileAttachments", data.get("FileAttachments") ?? attached.join("|")) || undefined) as
    | string
    | Code
    | undefined;
  // .NET takes commas between addresses too.
  const recipients = (property: string, saved: string) => {
    const line = setting(property, saved);
    return typeof line === "string" ? line.replace(/(@[^\s,;"]+)\s*,/g, "$1;") : line;
  };
  const paths =
    listed instanceof Code
      ? [listed]
      : listed
          ?.split("|")
          .filter((path) => path.trim() !== "")
          .map((path) => scope.unit.parameter(scope.unit.parameterName(`${scope.name} attachment`), path.trim()));
  if (listed instanceof Code)
    scope.unit.findings.note(scope.path, "Its expression for attachments must give one path.");
  const priority = data.get("Priority")?.toLowerCase();
  const code = call("sendMail", {
    server: new Connection(data.get("SMTPServer"), scope).smtp(),
    from: setting("FromLine", "From") ?? "",
    to: recipients("ToLine", "To") ?? [],
    cc: recipients("CCLine", "CC"),
    bcc: recipients("BCCLine", "BCC"),
    subject: setting("Subject") ?? "",
    body: Object.hasOwn(bodies, kind) ? bodies[kind]() : setting("MessageSource"),
    attachments: paths?.map((path) => call("windowsPath", path)),
    priority: priority === "high" || priority === "low" ? priority : undefined,
  });
  return { code };
}

export function processOf(scope: Scope): Work {
  const { element, unit, name } = scope;
  const { data } = element;
  const path = (property: string) =>
    call("windowsPath", scope.pathSetting(property, data.get(property), unit.parameterName(`${name} ${property}`)));
  const variableAt = (setting: string) => data.get(setting)?.trim() || undefined;
  const [input, output, errors] = ["Input", "Output", "Error"].map((stream) => variableAt(`Standard${stream}Variable`));
  const hasFolder = data.get("WorkingDirectory") || element.expression("WorkingDirectory");
  const success = data.number("SuccessValue");
  const checksCode = data.flag("FailTaskIfReturnCodeIsNotSuccessValue", true);
  const setsVariables = Boolean(output || errors);
  const program = call(
    "runProcess",
    path("Executable"),
    scope.setting("Arguments", data.get("Arguments") ?? "", TEXT) || [],
    {
      cwd: hasFolder ? path("WorkingDirectory") : undefined,
      stdin: input && scope.read(input).code,
      successCodes: !checksCode || setsVariables ? "any" : success === 0 ? undefined : [success],
      stdout: output ? undefined : "discard",
      stderr: errors ? undefined : "discard",
    },
  );
  const timeout = data.flag("TerminateAfterTimeout", data.flag("TerminateProcessAfterTimeOut", true))
    ? data.number("TimeOut")
    : 0;
  const code = withTimeout(program, timeout);
  if (!setsVariables) return { code };
  const held = unit.module.define("tasks", `${name} program`, "task", code);
  const assignments = Object.entries({ stdout: output, stderr: errors }).flatMap(([stream, variable]) =>
    variable
      ? assignment(scope.variable(variable).setIn(scope), { type: TEXT, code: member(member(held, "result"), stream) })
      : [],
  );
  // It comes last, as a failure path may read those variables.
  const check = call(
    "scriptTask",
    name,
    { using: { code: js`${held}.result.exitCode` } },
    js`({ code }) => {\nif (code !== ${success}) throw new Error(\`The program's exit code was \${code}.\`);\n}`,
  );
  return { code: scope.asOneTask([held, ...assignments, ...(checksCode ? [check] : [])]), isNamed: true };
}
