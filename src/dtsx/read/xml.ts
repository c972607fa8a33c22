import { SaxesParser } from "saxes";
import { RunError } from "../../../dsl/errors.js";

const [MOST_BYTES, MOST_DEPTH] = [256 * 2 ** 20, 200];
const PROPERTY_TAGS = ["Property", "property"];

export const unreadable = (file: string, reason: string, hint?: string) =>
  new RunError({ code: "unreadable_package", reason, file, hint });

/**
 * An element of a package, without namespaces. It hides the difference between the formats: 2 and 3 keep settings in
 * Property elements and lists bare, where 6 and 8 use attributes and wrap lists.
 */
export class Xml {
  readonly tag: string;
  readonly attributes: ReadonlyMap<string, string>;
  readonly children: Xml[] = [];
  text = "";
  /** What configurations and the command line have set. */
  readonly assigned = new Map<string, string>();
  /** The settings that something has asked for. The rest are reported, so that none is dropped in silence. */
  readonly asked = new Set<string>();

  constructor(tag: string, attributes: ReadonlyMap<string, string> = new Map()) {
    this.tag = tag;
    this.attributes = attributes;
  }

  get name(): string {
    return (this.get("ObjectName") ?? this.get("name") ?? this.get("Name") ?? "").toWellFormed();
  }

  /** What other elements refer to it by. */
  get id(): string {
    return this.get("refId") ?? this.get("id") ?? this.get("DTSID") ?? "";
  }

  /** The settings that are particular to a task's or a connection's kind. */
  get data(): Xml {
    return this.child("ObjectData")?.children[0] ?? new Xml("");
  }

  get properties(): Xml[] {
    const inList = this.children
      .filter(({ tag }) => tag.toLowerCase() === "properties")
      .flatMap(({ children }) => children);
    return [...this.children, ...inList].filter(({ tag }) => PROPERTY_TAGS.includes(tag));
  }

  property(name: string): Xml | undefined {
    this.asked.add(name);
    return this.properties.find(({ attributes }) => (attributes.get("Name") ?? attributes.get("name")) === name);
  }

  get(name: string): string | undefined {
    this.asked.add(name);
    return this.assigned.get(name) ?? this.attributes.get(name) ?? this.property(name)?.text;
  }

  /** Counts settings as read that are saved whether or not they apply. */
  passOver(...names: readonly string[]): void {
    for (const name of names) this.asked.add(name);
  }

  /** The expression that sets one of its properties. */
  expression(property: string): Xml | undefined {
    return this.all("PropertyExpression").find(({ name }) => name === property);
  }

  flag(name: string, otherwise = false): boolean {
    const text = this.get(name)?.trim();
    return text ? isTrue(text) : otherwise;
  }

  number(name: string, otherwise = 0): number {
    const value = Number(this.get(name)?.trim() || otherwise);
    return Number.isFinite(value) ? value : otherwise;
  }

  child(tag: string): Xml | undefined {
    return this.children.find((child) => child.tag === tag);
  }

  all(tag: string): Xml[] {
    return this.children
      .flatMap((child) => (child.tag === `${tag}s` ? child.children : [child]))
      .filter((child) => child.tag === tag);
  }

  descendants(tag: string, found: Xml[] = []): Xml[] {
    for (const child of this.children) {
      if (child.tag === tag) found.push(child);
      child.descendants(tag, found);
    }
    return found;
  }
}

export const isTrue = (text: string): boolean => /^(true|-?1)$/i.test(text);

/** Delimiters and the like are saved as _xHHHH_. */
export const unescaped = (text = ""): string =>
  text.replace(/_x([0-9a-f]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));

export function readXml(bytes: Uint8Array, file: string): Xml {
  if (bytes.length > MOST_BYTES) throw unreadable(file, `The file is larger than ${MOST_BYTES / 2 ** 20} MB.`);
  try {
    const encoding = { 255: "utf-16le", 254: "utf-16be" }[bytes[0]] ?? "utf-8";
    return parseXml(new TextDecoder(encoding, { fatal: true }).decode(bytes));
  } catch (error) {
    throw unreadable(file, `The file is not well-formed XML: ${(error as Error).message}`);
  }
}

function parseXml(text: string): Xml {
  const parser = new SaxesParser();
  const open = [new Xml("")];
  const local = (name: string) => name.slice(name.indexOf(":") + 1);
  const addText = (more: string) => {
    open[open.length - 1].text += more;
  };
  parser.on("opentag", ({ name, attributes }) => {
    const entries = Object.entries(attributes).filter(([key]) => !key.startsWith("xmlns"));
    const element = new Xml(local(name), new Map(entries.map(([key, value]) => [local(key), value])));
    open[open.length - 1].children.push(element);
    if (open.push(element) > MOST_DEPTH) throw new Error(`its elements are nested more than ${MOST_DEPTH} deep.`);
  });
  parser.on("closetag", () => open.pop());
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.write(text.trimStart()).close();
  return open[0].children[0];
}

/** For XML that a package holds as text, and can do without. */
export function embeddedXml(text: string): Xml {
  try {
    return parseXml(text);
  } catch {
    return new Xml("");
  }
}
