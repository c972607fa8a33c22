/** HTML or SVG. Only the functions here make it, so a user's text can never become markup. */
class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type { Markup };

/** Markup goes in as it is, `false` and `undefined` as nothing, and anything else as text. */
type Part = Markup | readonly Part[] | string | number | false | undefined;

/** Attributes must be in quotes. Line breaks in the template, and the indents after them, become one space or none. */
export function html(template: TemplateStringsArray, ...parts: readonly Part[]): Markup {
  const pieces = template.map((piece) => piece.replace(/(?<=^|>)\n\s*|\n\s*(?=<|$)/g, "").replace(/\n\s*/g, " "));
  return new Markup(parts.reduce<string>((sofar, part, index) => sofar + textOf(part) + pieces[index + 1], pieces[0]));
}

/** Data for the page's script. With no `<` in it, it can neither end its element nor start a comment. */
export const jsonElement = (id: string, data: unknown): Markup =>
  html`<script type="application/json" id="${id}">${new Markup(JSON.stringify(data).replaceAll("<", "\\u003c"))}</script>`;

/** The page's own script or style sheet, as the build made it. */
export const assetElement = (tag: "script" | "style", source: string): Markup =>
  new Markup(`<${tag}>${source}</${tag}>`);

function textOf(part: Part): string {
  if (part === false || part === undefined) return "";
  if (part instanceof Markup) return part.text;
  if (typeof part === "number") return String(Math.round(part * 10) / 10);
  if (typeof part === "string") return part.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
  return part.map(textOf).join("");
}
