import type { AsObject, Columns } from "../columns/columns.js";
import type { Setting } from "../workflow/ref.js";

/**
 * A file, a glob or a URL; or the document itself.
 * @example xml({ text: param("order", t.string()) }, columns, { row: "line" })
 */
export type XmlInput = Setting<string> | { readonly text: Setting<string> };

type NameIn<C> = keyof AsObject<C> & string;

/**
 * Which elements are rows, and where their columns are.
 * @example xml("orders.xml", columns, { row: "order/line", paths: { id: "../@no" } })
 */
export interface XmlRows<C = Columns> {
  /** The row element: `"line"` at any depth, `"order/line"` within an order, or `"/orders/order"` from the root. */
  readonly row: string;
  /** The columns that are not a child or an attribute of their own name: `"address/city"`, `"../@no"`, `"."`. */
  readonly paths?: { readonly [Name in NameIn<C>]?: string };
  /** A declared integer column that takes a number generated for the element. */
  readonly id?: NameIn<C>;
  /** A declared integer column that takes the `id` of the nearest element around this one that has one. */
  readonly parentId?: NameIn<C>;
  /** A declared text column that takes the file's name. */
  readonly fileColumn?: NameIn<C>;
}

/**
 * What holds for a whole document.
 * @example const options: XmlOptions = { namespaces: { dc: "http://purl.org/dc/elements/1.1/" } };
 */
export interface XmlOptions {
  /** The URI of each prefix that the paths use. The document may use other prefixes. */
  readonly namespaces?: Readonly<Record<string, string>>;
  /** In place of the one that the file declares. */
  readonly encoding?: Setting<string>;
  /** The longest value or tag to accept, such as `"64MB"`. The default is 16 MB, the most 256 MB. */
  readonly maxFieldSize?: Setting<number | string>;
  /** Accepts a document that has other elements but no row element. */
  readonly allowEmpty?: boolean;
}

export type XmlTable<C = Columns> = XmlRows<C> & { readonly columns: C };

/** With `columns` it has one output, whose `XmlRows` are among the options. With `tables` it has one for each. */
export interface XmlSpec {
  readonly kind: "xml";
  readonly path: Setting<string> | undefined;
  readonly text?: Setting<string>;
  readonly columns?: Columns;
  readonly tables?: Readonly<Record<string, XmlTable>>;
  readonly options: XmlOptions;
}

export function placeOfXml(input: XmlInput): Pick<XmlSpec, "path" | "text"> {
  const isText = typeof input === "object" && input !== null && "text" in input;
  return isText ? { path: undefined, text: input.text } : { path: input };
}
