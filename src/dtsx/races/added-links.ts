// Carries the order that was picked for a converted package back to the package, for its second conversion.
import { Unmapped } from "../findings.js";
import type { Xml } from "../read/xml.js";
import { type AddedLink, orderOf } from "../tasks/order.js";

interface Container {
  readonly key: string;
  readonly element: Xml;
}

export class AddedLinks {
  readonly #byContainer = new Map<string, AddedLink[]>();

  get isEmpty(): boolean {
    return this.#byContainer.size === 0;
  }

  within(container: Container): readonly AddedLink[] {
    return this.#byContainer.get(container.key) ?? [];
  }

  /** A child package is met once for each task that runs it, and its values may call for another order each time. */
  add(container: Container, link: AddedLink): void {
    const known = this.within(container);
    if (known.some(({ from, to }) => from === link.from && to === link.to)) return;
    try {
      orderOf(container.element, [...known, link]);
      this.#byContainer.set(container.key, [...known, link]);
    } catch (error) {
      if (!(error instanceof Unmapped)) throw error;
    }
  }
}
