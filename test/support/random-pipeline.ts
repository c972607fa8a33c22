// Random pipelines, each built twice: as a rowfuse flow, and as plain arrays by a model that shares no code with it.
// Every step keeps one schema, so that any flow can meet any other.
import { csv, dataFlow, rows, source, t } from "rowfuse";

export const COLUMNS = { id: t.int(), k: t.int().nullable(), s: t.string().nullable(), d: t.decimal(20, 2) };
export const NAMES = Object.keys(COLUMNS);
const TEXTS = [null, "", "a", "b", "a,b", 'say "hi"', "two\nlines", "é", "😀", "\uffff", "a\0", "x".repeat(70)];

export function randomSource(seed) {
  let state = (seed * 2654435761) >>> 0 || 1;
  const below = (limit) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % limit;
  };
  return { below, pick: (items) => items[below(items.length)] };
}

export const money = (cents) =>
  `${cents < 0 ? "-" : ""}${Math.trunc(Math.abs(cents) / 100)}.${`${Math.abs(cents) % 100}`.padStart(2, "0")}`;
const quoted = (text) => (text === null ? "" : /^$|[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
export const csvOf = (list) =>
  `id,k,s,d\n${list.map(({ id, k, s, d }) => `${id},${k ?? ""},${quoted(s)},${money(d)}\n`).join("")}`;

/** A model flow: rows with their origin and position, its origins in order, and the outputs that led to it. */
export function origin(list) {
  const self = {};
  return {
    items: list.map((row, place) => ({ row, origin: self, place, copy: 0 })),
    origins: [self],
    routes: new Map(),
  };
}

export function branch(model, step, port, keep, change = (row) => row) {
  const items = model.items.filter(({ row }) => keep(row)).map((item) => ({ ...item, row: change(item.row) }));
  return { items, origins: model.origins, routes: new Map([...model.routes, [step, [port]]]) };
}

function union(models) {
  const origins = [...new Set(models.flatMap((model) => model.origins))];
  const parted = (a, b) =>
    [...a.routes].some(([step, ports]) => b.routes.get(step)?.every((port) => !ports.includes(port)));
  const isRejoin = models.every((a, index) => models.slice(index + 1).every((b) => parted(a, b)));
  const items = models
    .flatMap((model) => model.items)
    .sort(
      (a, b) =>
        origins.indexOf(a.origin) - origins.indexOf(b.origin) || a.place - b.place || (isRejoin ? a.copy - b.copy : 0),
    );
  const shared = [...models[0].routes.keys()].filter((step) => models.every((model) => model.routes.has(step)));
  return {
    items: isRejoin ? items : items.map((item, copy) => ({ ...item, copy })),
    origins,
    routes: new Map(shared.map((step) => [step, models.flatMap((model) => model.routes.get(step))])),
  };
}

const bytesOf = (value) => (typeof value === "string" ? Buffer.from(value) : value);
function compare(a, b) {
  if (a === null || b === null) return Number(b === null) - Number(a === null);
  return typeof a === "string" ? Buffer.compare(bytesOf(a), bytesOf(b)) : a - b;
}

export const everyRow = () => true;

/** Each takes a flow with its model, and gives the flows that come of it. `world` has the rest. */
const STEPS = [
  function filter({ flow, model }, { below, step }) {
    const n = 2 + below(4);
    const kept = flow.using({ n }).filter((row, { n }) => row.id % n !== 0);
    return [{ flow: kept, model: branch(model, step, 0, (row) => row.id % n !== 0) }];
  },
  function notNull({ flow, model }, { step }) {
    return [{ flow: flow.notNull("s"), model: branch(model, step, 0, (row) => row.s !== null) }];
  },
  function deriveText({ flow, model }, { step }) {
    const derived = flow.derive("s", t.string().nullable(), (row) => (row.k === 3 ? null : `${row.s ?? "-"}${row.k}`));
    const change = (row) => ({ ...row, s: row.k === 3 ? null : `${row.s ?? "-"}${row.k}` });
    return [{ flow: derived, model: branch(model, step, 0, everyRow, change) }];
  },
  function deriveOrReject({ flow, model }, { step, pick, failures }) {
    const onError = pick(["redirect", "redirect", "redirect", "fail"]);
    const n = onError === "fail" ? 41 : 5;
    const derived = flow
      .using({ n })
      .derive("d", t.decimal(20, 2), (row, { n }) => (row.id % n === 4 ? "bad" : row.d.plus(row.id)), { onError });
    const isBad = (row) => row.id % n === 4;
    const main = branch(
      model,
      step,
      0,
      (row) => !isBad(row),
      (row) => ({ ...row, d: row.d + 100 * row.id }),
    );
    if (onError === "redirect") {
      return [
        { flow: derived, model: main },
        { flow: derived.errors.select(...NAMES), model: branch(model, step, 1, isBad) },
      ];
    }
    if (main.items.length < model.items.length) failures.push(step);
    return [{ flow: derived, model: main }];
  },
  function numberInClosure({ flow, model }, { step }) {
    let [seen, modelled] = [0, 0];
    const numbered = flow.derive("id", t.int(), () => ++seen);
    return [{ flow: numbered, model: branch(model, step, 0, everyRow, (row) => ({ ...row, id: ++modelled })) }];
  },
  function split({ flow, model }, { step }) {
    const { small, odd, otherwise } = flow.conditionalSplit({
      small: (row) => row.d.lt(0),
      odd: (row) => row.id % 2 === 1,
    });
    const route = (row) => (row.d < 0 ? 0 : row.id % 2 === 1 ? 1 : 2);
    return [small, odd, otherwise].map((output, port) => ({
      flow: output,
      model: branch(model, step, port, (row) => route(row) === port),
    }));
  },
  function unionAll(first, { below, take }) {
    const all = [first, ...Array.from({ length: 1 + below(2) }, take)];
    if (all.reduce((size, { model }) => size + model.items.length, 0) > 400) return all;
    return [
      {
        flow: first.flow.unionAll(...all.slice(1).map(({ flow }) => flow)),
        model: union(all.map(({ model }) => model)),
      },
    ];
  },
  function lookup({ flow, model }, { step, pick, take }) {
    const reference = take();
    const [on, noMatch, matchNulls] = [
      pick([["k"], ["s"], ["s", "k"], ["id"]]),
      pick(["null", "redirect"]),
      pick([true, false]),
    ];
    const looked = flow.lookup(reference.flow, {
      on,
      add: { k: "id" },
      replace: true,
      duplicates: "first",
      noMatch,
      matchNulls,
    });
    const find = (row) =>
      reference.model.items.find((other) =>
        on.every((name) => other.row[name] === row[name] && (matchNulls || row[name] !== null)),
      );
    const main = branch(model, step, 0, noMatch === "null" ? everyRow : find, (row) => ({
      ...row,
      k: find(row)?.row.id ?? null,
    }));
    const unmatched =
      noMatch === "null" ? [] : [{ flow: looked.noMatch, model: branch(model, step, 1, (row) => !find(row)) }];
    return [{ flow: looked, model: main }, ...unmatched];
  },
  function sort({ flow, model }, { pick }) {
    const keys = pick([["s"], ["k", "d"], ["s", "k"], ["d"]]).map((column) => ({
      column,
      direction: pick(["asc", "desc"]),
    }));
    const order = (a, b) =>
      keys.reduce(
        (sofar, { column, direction }) => sofar || compare(a[column], b[column]) * (direction === "asc" ? 1 : -1),
        0,
      );
    return [{ flow: flow.sort(keys), model: origin(model.items.map(({ row }) => row).sort(order)) }];
  },
  function aggregate({ flow, model }) {
    const totals = flow
      .aggregate(["k"], (group) => ({ id: group.count(), s: group.max("s"), d: group.sum("d") }))
      .select(...NAMES);
    const groups = new Map();
    for (const { row } of model.items) {
      const { id, s, d } = groups.get(row.k) ?? { id: 0, s: null, d: 0 };
      groups.set(row.k, { id: id + 1, k: row.k, s: compare(row.s, s) > 0 ? row.s : s, d: d + row.d });
    }
    return [{ flow: totals, model: origin([...groups.values()]) }];
  },
  function script({ flow, model }, { step }) {
    const scripted = flow.script({ k: t.int() }, async (row) => ({ k: row.id % 6 === 0 ? 0.5 : row.id % 4 }), {
      concurrency: 3,
      onError: "redirect",
    });
    return [
      {
        flow: scripted,
        model: branch(
          model,
          step,
          0,
          (row) => row.id % 6 !== 0,
          (row) => ({ ...row, k: row.id % 4 }),
        ),
      },
      { flow: scripted.errors.select(...NAMES), model: branch(model, step, 1, (row) => row.id % 6 === 0) },
    ];
  },
];
const WEIGHTED_STEPS = [...STEPS, ...STEPS.filter(({ name }) => name === "unionAll" || name === "split"), STEPS[6]];

/**
 * A fresh pipeline for a seed, with its input files, and the files that it should write unless it `fails`.
 * It has each of `extraSteps` once. `sourceOf(objects, index)` and `sinkOf(flow, index, list)` take the place of CSV.
 */
export function randomPipeline(seed, { extraSteps = [], sourceOf, sinkOf } = {}) {
  const { below, pick } = randomSource(seed);
  const inputs = {};
  const all = Array.from({ length: sourceOf ? 3 : 1 + below(2) }, (_, index) => {
    const list = Array.from({ length: pick([0, 1, 30, 60, 90]) }, (_, id) => ({
      id,
      k: pick([null, 0, 1, 2, 3, 4, -300]),
      s: pick(TEXTS),
      d: below(20000) - 5000,
    }));
    inputs[`${index}.csv`] = csvOf(list);
    const objects = list.map((row) => ({ ...row, d: money(row.d) }));
    if (sourceOf) return { flow: sourceOf(objects, index), model: origin(list) };
    return { flow: source(below(3) ? csv(`${index}.csv`, COLUMNS) : rows(objects, COLUMNS)), model: origin(list) };
  });
  let loose = [...all];
  /** Mostly a loose end, and sometimes a flow that is in use already, which makes a multicast. */
  const take = () => {
    const taken = pick(loose.length > 0 && below(4) > 0 ? loose : all);
    loose = loose.filter((other) => other !== taken);
    return taken;
  };
  const failures = [];
  const extras = [...extraSteps];
  for (let step = 2 + below(12) + extras.length; step > 0; step--) {
    const isExtra = extras.length > 0 && below(step) < extras.length;
    const made = (isExtra ? extras.pop() : pick(WEIGHTED_STEPS))(take(), { below, pick, take, step, failures });
    all.push(...made);
    loose.push(...made);
  }
  const lists = loose.map(({ model }) => model.items.map(({ row }) => row));
  const sinks = loose.map(({ flow }, index) => sinkOf?.(flow, index, lists[index]) ?? flow.to(csv(`out/${index}.csv`)));
  const outputs = lists.map(csvOf);
  return { task: dataFlow(`seed ${seed}`, sinks), inputs, outputs, fails: failures.length > 0 };
}
