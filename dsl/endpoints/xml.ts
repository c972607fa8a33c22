import type { Columns } from "../columns/columns.js";
import type { WithRefs } from "../workflow/ref.js";
import { Endpoint, type Source } from "./endpoint.js";
import { placeOfXml, type XmlInput, type XmlOptions, type XmlRows } from "./xml-spec.js";

/**
 * An XML document, read as one row for each element of some name.
 * @example xml("orders.xml", { order_no: t.int(), sku: t.string() }, { row: "line", paths: { order_no: "../@no" } })
 */
export function xml<const C extends Columns>(
  input: XmlInput,
  columns: C,
  options: WithRefs<NoInfer<XmlRows<C>> & XmlOptions>,
): Source<C> {
  return new Endpoint({ kind: "xml", ...placeOfXml(input), columns, options: (options ?? {}) as XmlOptions });
}
