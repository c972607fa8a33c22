// The steps that wait for their whole input, or that make several rows of one.
import { t } from "rowfuse";
import { COLUMNS, NAMES, origin } from "../random-pipeline.ts";

const listOf = ({ items }) => items.map(({ row }) => row);
const byId = (a, b) => a.id - b.id;
const firstOfEach = (list, name) =>
  list.filter((row, at) => at === list.findIndex((other) => other[name] === row[name]));

/** A step that counts as a new source. */
const giving = (flow, list) => [{ flow: flow.select(...NAMES), model: origin(list) }];

/** Makes a new source of the rows as they come, since the model does not know how multiplied rows rejoin. */
const settling = (flow, list) => giving(flow.rowNumber("place").sort("place"), list);

/** Each left row with the `k` of each right row that has its id. Few are taken of the right, so that flows stay small. */
function pairs(left, right, type) {
  const few = right.flow.filter(({ id }) => id < 4).select("id", "k");
  const others = listOf(right.model).filter(({ id }) => id < 4);
  const list = listOf(left.model).flatMap((row) => {
    const matches = others.filter(({ id }) => id === row.id).map(({ k }) => ({ ...row, k }));
    return matches.length === 0 && type === "left" ? [{ ...row, k: null }] : matches;
  });
  return { few, list };
}

export const ROWSET_STEPS = [
  function distinct({ flow, model }) {
    return giving(flow.distinct("s"), firstOfEach(listOf(model), "s"));
  },
  function rowSampling({ flow, model }) {
    const sample = flow.rowNumber("line").rowSampling(10, { seed: 1, unselected: "redirect" });
    return giving(sample.unionAll(sample.unselected).sort("line"), listOf(model));
  },
  function pivot({ flow, model }) {
    const wide = flow
      .rowNumber("line")
      .derive("set", t.int(), ({ line }) => (line - 1) >> 1)
      .derive("side", t.int(), ({ line }) => line % 2)
      .rename({ k: "value" })
      .pivot("side", { value: { first: 1, k: 0 } }, { by: "set", keep: ["id", "s", "d"] });
    const list = listOf(model).flatMap((row, at, all) => (at % 2 ? [] : [{ ...row, k: all[at + 1]?.k ?? null }]));
    return giving(wide, list);
  },
  function unpivot({ flow, model }) {
    const long = flow
      .copyColumn("id", "a")
      .rename({ k: "b" })
      .unpivot("from", { k: ["a", "b"] });
    const list = listOf(model).flatMap((row) => [{ ...row, k: row.id }, ...(row.k === null ? [] : [row])]);
    return settling(long, list);
  },
  function merge({ flow, model }, { take }) {
    const other = take();
    const merged = flow.select(...NAMES).merge(other.flow.select(...NAMES), { on: "id" });
    return giving(merged, [...listOf(model), ...listOf(other.model)].sort(byId));
  },
  function join(left, { take, pick }) {
    const type = pick(["inner", "left", "left"]);
    const { few, list } = pairs(left, take(), type);
    return settling(left.flow.drop("k").join(few, { on: "id", type }), list);
  },
  function mergeJoin(left, { take }) {
    const { few, list } = pairs(left, take(), "left");
    return settling(left.flow.drop("k").mergeJoin(few, { on: "id", type: "left" }), list.sort(byId));
  },
  function arquero({ flow, model }) {
    const ordered = flow.arquero((table) => table.orderby("id"), COLUMNS);
    return giving(ordered, listOf(model).sort(byId));
  },
];
