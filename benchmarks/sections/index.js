import { caches } from "./caches.js";
import { dialects } from "./dialects.js";
import { dimension } from "./dimension.js";
import { excel } from "./excel.js";
import { expressions } from "./expressions.js";
import { extremes } from "./extremes.js";
import { flat } from "./flat.js";
import { fuzzy } from "./fuzzy.js";
import { fuzzyAccuracy } from "./fuzzy-accuracy.js";
import { large } from "./large.js";
import { load } from "./load.js";
import { loop } from "./loop.js";
import { other } from "./other.js";
import { race } from "./race.js";
import { raw } from "./raw.js";
import { scale } from "./scale.js";
import { shapes } from "./shapes.js";
import { spill } from "./spill.js";
import { spread } from "./spread.js";
import { startup } from "./startup.js";
import { types } from "./types.js";
import { xml } from "./xml.js";

/**
 * Measures something and returns its report as Markdown, or nothing if the options leave it nothing to run.
 * @typedef {(options: import("../harness/options.js").Options) => Report | Promise<Report>} Section
 * @typedef {string | undefined} Report
 */

/** @type {Record<string, Section>} */
export const sections = {
  race,
  large,
  scale,
  spill,
  extremes,
  spread,
  startup,
  types,
  dialects,
  expressions,
  other,
  shapes,
  load,
  caches,
  dimension,
  flat,
  raw,
  excel,
  xml,
  loop,
  fuzzy,
  "fuzzy-accuracy": fuzzyAccuracy,
};
