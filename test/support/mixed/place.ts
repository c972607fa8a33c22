// A place is where a random pipeline's rows are put and read back. A kind of place is a function of a name, which is a
// path with no ending, and of the scene (see `mixedPipeline`). It gives:
//
//   read()           a flow of its rows
//   write(flow)      a sink, if it is a destination
//   holds(list)      the rows that it should have once it has been sent these, if they are not just those
import { rows, source, t } from "rowfuse";
import { COLUMNS } from "../random-pipeline.ts";

const TEXT = t.string().nullable();

export const escaped = ({ s }) => (s === null ? null : `~${encodeURIComponent(s)}`);
export const unescaped = (flow) =>
  flow.derive("s", TEXT, ({ s }) => (s === null ? null : decodeURIComponent(s.slice(1))));

/** For a place that cannot hold every text. */
export const escaping = (place) => ({
  ...place,
  write: (flow) => place.write(flow.derive("s", TEXT, escaped)),
  read: () => unescaped(place.read()),
});

export const plain = (endpoint) => ({ write: (flow) => flow.to(endpoint), read: () => source(endpoint) });

export const flowOf = (objects) => source(rows(objects, COLUMNS));

/** Each kind of destination as a kind of source, which is also given the objects that it should read. */
export const filled = (destinations) =>
  Object.fromEntries(
    Object.entries(destinations).map(([kind, destination]) => [
      kind,
      (name, scene, objects) => {
        const place = destination(name, scene);
        scene.load(place.write(flowOf(objects)));
        return place;
      },
    ]),
  );
