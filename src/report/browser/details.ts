import { type Highlight, tablesOf } from "./columns.js";
import { buttonTo, element, folded, named, scrolling } from "./dom.js";
import type { Item } from "./page-data.js";
import type { Plan } from "./plan.js";

const MOST_LINKS_UNFOLDED = 8;

/** All that is known of a task, a step or a segment. */
export function detailsOf(item: Item, plan: Plan, highlight: Highlight): HTMLElement {
  const { title, kind, facts, remarks, declared, opens } = item;
  const segment = item.segment === undefined ? undefined : plan.item(item.segment);
  const close = element("button", "close", "×");
  close.ariaLabel = "Close the details";
  const figures = facts.map(([label, value]) => element("div", "", element("dt", "", label), element("dd", "", value)));
  const members = plan.items.filter((step) => step.segment === item.id).map(({ id }) => ({ id, text: "" }));
  return element(
    "div",
    "",
    element("div", "title", element("h2", "", named(title)), close),
    element("p", "muted", kind, segment && [" · ", buttonTo("item", segment.id, segment.title)]),
    figures.length > 0 && element("dl", "facts", figures),
    opens && buttonTo("view", opens, "Open the data flow"),
    declared && declarationOf(declared),
    remarks.map(({ heading, lines }) => {
      const list = () => [
        element(
          "ul",
          "remarks",
          lines.map((line) => element("li", "", line)),
        ),
      ];
      return folded([element("h3", "", heading)], list, true);
    }),
    tablesOf(item, plan, highlight),
    codeOf(segment ?? item, segment === undefined),
    linksOf("Steps", members, plan),
    linksOf("Comes after", plan.neighbours(item.id, "before"), plan),
    linksOf("Leads to", plan.neighbours(item.id, "after"), plan),
  );
}

function declarationOf({ file, line, text }: NonNullable<Item["declared"]>): HTMLElement {
  const place = element("figcaption", "muted", named(file), `:${line}`);
  return element("figure", "declared", place, text && element("code", "", text.trim()));
}

function codeOf({ code }: Item, isOpen: boolean): HTMLElement | undefined {
  if (code === undefined) return undefined;
  return folded([element("h3", "", "Generated code")], () => [scrolling(element("pre", "", code))], isOpen);
}

function linksOf(heading: string, links: readonly { id: string; text: string }[], plan: Plan): HTMLElement | false {
  const rows = () =>
    links.map(({ id, text }) =>
      element("li", "", buttonTo("item", id, plan.item(id).title), element("span", "muted", text)),
    );
  return (
    links.length > 0 &&
    folded([element("h3", "", heading)], () => [element("ul", "links", rows())], links.length <= MOST_LINKS_UNFOLDED)
  );
}
