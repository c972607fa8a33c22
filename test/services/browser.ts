import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { folderWith } from "../support/folder.ts";

/** Starts the `chromium` on the PATH, with its own use of the network turned off. */
export function launchChromium() {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  if (executablePath === undefined) throw new Error("These tests need chromium on the PATH.");
  const off = ["gpu", "quic", "background-networking", "component-update", "sync"];
  return chromium.launch({ executablePath, args: off.map((feature) => `--disable-${feature}`) });
}

/** Loads a page from a file. The test fails if the page throws, logs, shows a dialog or asks for anything else. */
export async function load(page, html, { logs = [] } = {}) {
  const url = pathToFileURL(join(folderWith({ "page.html": html }).cwd, "page.html")).href;
  const mishaps = [];
  const listeners = Object.entries({
    pageerror: (error) => mishaps.push(error.message),
    console: (message) => mishaps.push(message.text()),
    dialog: (dialog) => mishaps.push(dialog.message()) && dialog.dismiss(),
    request: (request) => request.url() === url || mishaps.push(request.url()),
  });
  for (const [event, listener] of listeners) page.on(event, listener);
  onTestFinished(async () => {
    for (const [event, listener] of listeners) page.off(event, listener);
    await page.emulateMedia({ colorScheme: "light" });
    expect(mishaps).toEqual(logs);
  });
  await page.goto(url);
}

/** What is wrong with where things are in the graph that is showing. */
export const layoutFlawsOf = (page) =>
  page.evaluate(() => {
    const graph = document.querySelector(".view:not([hidden]) .graph");
    const all = (selector) =>
      [...graph.querySelectorAll(selector)].map((of) => ({ of, box: of.getBoundingClientRect() }));
    const overlap = (a, b) =>
      a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
    const within = (a, b) =>
      a.left >= b.left - 1 && a.right <= b.right + 1 && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
    const nameOf = ({ of }) => of.dataset.item ?? of.parentNode.textContent;
    const clashes = (list) =>
      list.flatMap((a, index) =>
        list.slice(0, index).flatMap((b) => (overlap(a.box, b.box) ? `${nameOf(a)} overlaps ${nameOf(b)}` : [])),
      );
    const [shapes, frames] = [all(".face, .arrow-label rect"), all(".frame")];
    const faceOf = ({ of }) => of.closest(".card").querySelector(".face").getBoundingClientRect();
    return [
      ...clashes(shapes),
      ...clashes(frames),
      ...all(".card text").flatMap((text) => (within(text.box, faceOf(text)) ? [] : `${nameOf(text)} overflows`)),
      ...[...shapes, ...frames].flatMap((shape) =>
        within(shape.box, graph.getBoundingClientRect()) ? [] : `${nameOf(shape)} is cut off`,
      ),
    ];
  });

/** The texts on show whose contrast with what is behind them is under WCAG AA's 4.5. */
export const faintTextsOf = (page) =>
  page.evaluate(() => {
    function luminanceOf(colour) {
      const [red, green, blue] = colour
        .match(/[\d.]+/g)
        .map((level) => level / 255)
        .map((level) => (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4));
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    }
    function groundOf(element) {
      if (element.matches(".heading text")) return getComputedStyle(element).stroke;
      if (element.matches("text")) return getComputedStyle(element.closest("g").querySelector("rect:not(.ring)")).fill;
      const { backgroundColor } = getComputedStyle(element);
      return backgroundColor.startsWith("rgba") ? groundOf(element.parentElement) : backgroundColor;
    }
    const hasText = ({ childNodes }) => [...childNodes].some((node) => node instanceof Text && node.data.trim());
    return [...document.body.querySelectorAll("*")]
      .filter((element) => hasText(element) && element.getClientRects().length > 0)
      .filter((element) => {
        const ink = getComputedStyle(element)[element.matches("text") ? "fill" : "color"];
        const [darker, lighter] = [ink, groundOf(element)].map(luminanceOf).sort((a, b) => a - b);
        return !((lighter + 0.05) / (darker + 0.05) >= 4.5);
      })
      .map(({ textContent }) => textContent);
  });
