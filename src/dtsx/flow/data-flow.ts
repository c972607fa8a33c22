import { unmapped } from "../findings.js";
import { inOrderOfNeed } from "../in-order.js";
import type { Xml } from "../read/xml.js";
import type { Task, Work } from "../tasks/task.js";
import { propertiesOf, refuseUnreadSettings } from "../unread.js";
import { type Code, call } from "../write/code.js";
import { converterOf } from "./kinds.js";
import { lineageIn, Part, type Pipeline } from "./part.js";
import { emptyOutputs, standIn } from "./placeholder.js";
import { ERROR_COLUMNS } from "./rejects.js";
import { lineageOf, type Stream } from "./stream.js";

const NO_COLUMN = /^-1$|:invalid\}$/;

interface Path {
  readonly from: Xml;
  readonly output: Xml;
  readonly to: Xml;
  readonly input: Xml;
}

export function dataFlowOf(task: Task): Work {
  const { scope } = task;
  const { data } = scope.element;
  const components = data.all("component");
  const paths = pathsOf(data, components);
  const used = new Set(data.descendants("inputColumn").map((column) => lineageOf(column.get("lineageId"))));
  const savedNames = new Map(data.descendants("outputColumn").map((column) => [lineageIn(column), column.name]));
  const connected = new Set(paths.map(({ output }) => output));
  const pipeline: Pipeline = { scope, used, savedNames, components, connected };
  const streams = new Map<Xml, Stream>();
  const [sinks, afterwards]: Code[][] = [[], []];
  for (const element of inOrderOfNeed(components, paths, "paths")) {
    const inputs = element.all("input").flatMap((port) => {
      const stream = streams.get(paths.find(({ input }) => input === port)?.output as Xml);
      return stream ? [{ port, stream: stream.vacating(ERROR_COLUMNS) }] : [];
    });
    // SSIS leaves out a component that no path leads to.
    if (element.all("input").length > 0 && inputs.length === 0) {
      scope.unit.findings.note(`${scope.path}/${element.name}`, "No rows can reach it, so it is left out.");
      continue;
    }
    const part = converted(() => new Part(element, pipeline, inputs), task);
    for (const [output, stream] of part.streams) streams.set(output, stream);
    sinks.push(...part.sinks);
    afterwards.push(...part.afterwards);
  }
  if (sinks.length === 0) return { code: call("sequence", scope.name, []), isNamed: true };
  const flow = call("dataFlow", scope.name, sinks);
  return { code: afterwards.length > 0 ? scope.asOneTask([flow, ...afterwards]) : flow, isNamed: true };
}

function converted(newPart: () => Part, task: Task): Part {
  const attempt = () => {
    const part = newPart();
    converterOf(part.element)(part, task);
    refuseUnreadSettings([...propertiesOf(part.element), ...unreadOfColumns(part)]);
    return part;
  };
  const part = task.attempt(attempt, newPart().name) ?? standIn(newPart());
  emptyOutputs(part);
  return part;
}

/** Every column has all of its kind's properties, so one counts as read if it was read of any. */
function unreadOfColumns(part: Part) {
  const { element } = part;
  const ports = [...element.all("input"), ...part.outputs.filter((output) => part.isConnected(output))];
  const holders = ports.flatMap((port) => [port, ...port.all(`${port.tag}Column`)]);
  const asked = new Set([element, ...holders].flatMap((holder) => [...holder.asked]));
  return holders.flatMap(propertiesOf).filter(([, name, value]) => !asked.has(name) && !NO_COLUMN.test(value));
}

function pathsOf(pipeline: Xml, components: readonly Xml[]): Path[] {
  const portsOf = (tag: string) =>
    new Map(components.flatMap((owner) => owner.all(tag).map((port) => [port.id, [owner, port]])));
  const [outputs, inputs] = [portsOf("output"), portsOf("input")];
  const paths = pipeline.all("path").map((path) => {
    const missing = () => unmapped(`The path ${path.name} does not join two of its components.`);
    const [[from, output], [to, input]] = [
      outputs.get(path.get("startId") ?? "") ?? missing(),
      inputs.get(path.get("endId") ?? "") ?? missing(),
    ];
    return { from, output, to, input };
  });
  const ends = paths.flatMap(({ input, output }) => [input, output]);
  return new Set(ends).size === ends.length ? paths : unmapped("Two of its paths share an end.");
}
