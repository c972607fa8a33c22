// The small part of XPath that says where rows and their values are.
import { invalidOption } from "../../values/invalid-option.js";

export type Namespaces = Readonly<Record<string, string>>;

/** An element or an attribute in a document. Outside any namespace, its URI is empty. */
export interface Named {
  readonly uri: string;
  readonly local: string;
}

/** A name in a path. It has no URI unless the path gives one. */
export interface NameTest {
  readonly uri: string | undefined;
  readonly local: string;
}

export interface PathStep extends NameTest {
  readonly kind: "element" | "attribute" | "either";
}

export interface RowPath {
  readonly text: string;
  readonly isAbsolute: boolean;
  readonly steps: readonly NameTest[];
}

export interface Field {
  readonly column: string;
  readonly path: string;
  /** How many elements above the row its steps start. */
  readonly up: number;
  readonly steps: readonly PathStep[];
  readonly takes: "value" | "own text" | "all text";
}

const NAME = String.raw`[\p{L}\p{Nl}_][\p{L}\p{N}\p{M}_.·-]*`;
const STEP = new RegExp(String.raw`^(@)?(?:\{([^{}]*)\}|(${NAME}):)?(${NAME})$`, "u");
const SLASH_OUTSIDE_BRACES = /\/(?![^{}]*\})/;
export const XML = "http://www.w3.org/XML/1998/namespace";

export function parseRowPath(text: unknown, namespaces: Namespaces): RowPath {
  const refuse = (hint = 'Name the element that is a row, as in { row: "order" } or { row: "order/line" }.'): never => {
    throw invalidOption("row", text, hint);
  };
  if (typeof text !== "string") return refuse();
  const steps = stepsOf(text.replace(/^\/\/?/, ""), namespaces, refuse);
  if (steps.some(({ kind }) => kind === "attribute")) refuse();
  return { text, isAbsolute: /^\/(?!\/)/.test(text), steps };
}

/** @param given Without one, the column's name is its path, and a plain name may be an attribute's too. */
export function parseField(column: string, given: string | undefined, namespaces: Namespaces): Field {
  const path = given ?? column;
  const examples = '"address/city", "@id", "../@no" or "."';
  const refuse = (hint = `Give the column ${JSON.stringify(column)} a path such as ${examples}.`): never => {
    throw invalidOption("paths", path, hint);
  };
  if (typeof path !== "string" || path === "") refuse();
  const [, ups, down, text] =
    /^(?:\.(?:\/(?!\/)|(?=\/\/)|$))?((?:\.\.(?:\/(?!\/)|(?=\/\/)|$))*)(.*?)((?:^|\/{0,2})text\(\))?$/s.exec(
      path,
    ) as string[];
  const steps = down === "" ? [] : stepsOf(down, namespaces, refuse);
  const attribute = steps.findIndex(({ kind }) => kind === "attribute");
  if (attribute >= 0 && (attribute < steps.length - 1 || text !== undefined)) refuse();
  if (text === "text()" && down !== "") refuse();
  const isPlain = given === undefined && steps[0]?.local === path;
  return {
    column,
    path,
    up: Math.ceil(ups.length / 3),
    steps: isPlain ? [{ ...steps[0], kind: "either" }] : steps,
    takes: text === undefined ? "value" : text.startsWith("//") ? "all text" : "own text",
  };
}

function stepsOf(path: string, namespaces: Namespaces, refuse: (hint?: string) => never): PathStep[] {
  const uriOf = (prefix: string) => {
    const uri = prefix === "xml" ? XML : namespaces[prefix];
    return typeof uri === "string"
      ? uri
      : refuse(`Give the prefix its URI, as in { namespaces: { ${prefix}: "..." } }.`);
  };
  return path.split(SLASH_OUTSIDE_BRACES).map((step) => {
    const [, at, uri, prefix, local] = STEP.exec(step) ?? refuse();
    return { kind: at ? "attribute" : "element", uri: prefix === undefined ? uri : uriOf(prefix), local };
  });
}

/** Whether the innermost of some open elements is where a row path is, `up` steps before its end. */
export function isAt({ steps, isAbsolute }: RowPath, open: readonly Named[], up = 0): boolean {
  const count = steps.length - up;
  const first = open.length - count;
  if (isAbsolute ? first !== 0 : first < 0) return false;
  for (let index = count - 1; index >= 0; index--) {
    const { uri, local } = steps[index];
    if (local !== open[first + index].local || (uri !== undefined && uri !== open[first + index].uri)) return false;
  }
  return true;
}

/** A name with its namespace, as a path can give it. */
export const fullName = ({ uri, local }: Named): string => `{${uri}}${local}`;

/** Whether a path needs no namespace for a name: it has its parent's, or none. */
export const isAtHome = ({ uri }: Named, parentUri: string): boolean => uri === parentUri || uri === "";

/** A name that has a namespace is given in full. */
export const shortestName = (name: Named): string => (name.uri === "" ? name.local : fullName(name));
