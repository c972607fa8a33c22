type Child = Node | string | false | undefined;

/** The only way that the script makes elements. A string becomes a text node, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: readonly (Child | readonly Child[])[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

/** A user's name for something, which cannot turn the text around it right to left. */
export const named = (name: string): HTMLElement => element("bdi", "", name);

/** A button that selects an item, or shows a view. */
export function buttonTo(target: "item" | "view", id: string, text: string): HTMLButtonElement {
  const button = element("button", target === "item" ? "link" : "primary", named(text));
  button.dataset[target] = id;
  return button;
}

/** Its contents are made when it is first opened. */
export function folded(
  summary: readonly Child[],
  contents: () => readonly Child[],
  isOpen = false,
): HTMLDetailsElement {
  const details = element("details", "", element("summary", "", summary));
  const fill = () => details.append(element("div", "", contents()));
  details.open = isOpen;
  if (isOpen) fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}

/** What scrolls must take the focus, for the keyboard to scroll it. */
export function scrolling(contents: HTMLElement): HTMLElement {
  const box = element("div", "scrolling", contents);
  box.tabIndex = 0;
  return box;
}

export function find<Found extends Element = HTMLElement>(selector: string, within: ParentNode = document): Found {
  const found = within.querySelector<Found>(selector);
  if (found === null) throw new Error(`The page has no ${selector}.`);
  return found;
}

export const closestTo = (event: Event, selector: string): HTMLElement | null =>
  event.target instanceof Element ? event.target.closest(selector) : null;

/** Gives a class to these elements, and takes it from all others. */
export function markOnly(className: string, elements: Iterable<Element>): void {
  for (const marked of document.querySelectorAll(`.${className}`)) marked.classList.remove(className);
  for (const each of elements) each.classList.add(className);
}
