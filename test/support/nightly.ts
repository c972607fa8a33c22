import { csv, dataFlow, expr, rows, scriptTask, sequence, source, t, variable, workflow } from "rowfuse";

/** A workflow with each kind of link, whose data flow fails at "ratio" on the third row. */
export function nightly() {
  const task = (name) => scriptTask(name, () => {});
  const loaded = variable("loaded", t.int(), { initial: 0 });
  const numbers = [2, 1, 0].map((divisor) => ({ divisor, secret: 987654 }));
  const ratios = source(rows(numbers, { divisor: t.int(), secret: t.int() }))
    .derive("ratio", t.int(), expr("secret / divisor"))
    .named("ratio");
  const extract = task("extract");
  const load = dataFlow("load", [ratios.to(csv("ratios.csv"))])
    .after(extract, { on: "completion" })
    .onError(() => task("log"));
  const publish = task("publish").after(load, { when: expr`${loaded} > 0` });
  const alert = task("alert").after(load, { on: "failure" });
  const tidy = sequence("tidy", [task("archive"), task("vacuum")]).afterAny([publish, alert]);
  return workflow("nightly", [extract, load, publish, alert, tidy], { variables: [loaded] });
}
