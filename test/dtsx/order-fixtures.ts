// Packages that show which tasks run: precedence constraints, errors and handlers.
import { database, eachItem, failing, forEach, log, sequence } from "./parts.js";

const [FAILURE, COMPLETION] = [{ Value: 1 }, { Value: 2 }];
const OR = { LogicalAnd: false };
const STOPS_HERE = { variables: { "System::Propagate": false } };

const after = (from, name, settings) => ({ tasks: [log(name)], links: [[from, name, settings]] });
const afterBoth = (name, first, second) => ({
  tasks: [log(name)],
  links: [
    ["good", name, first],
    ["bad", name, second],
  ],
});
const [HOLDS, FALSE] = ["@[User::N] == 1", "@N > 1"];
const CONSTRAINTS = [
  {
    tasks: [
      log("good"),
      failing("bad"),
      failing("off", { Disabled: true }),
      failing("off by expression", { expressions: { Disable: HOLDS } }),
      log("forced", undefined, { ForceExecutionResult: 1 }),
      failing("excused", { ForceExecutionResult: 0 }),
    ],
    links: [],
  },
  { tasks: [log("+enabled by expression", undefined, { Disabled: true, expressions: { Disable: FALSE } })], links: [] },
  after("good", "+success", {}),
  after("bad", "-success", {}),
  after("bad", "+failure", FAILURE),
  after("good", "-failure", FAILURE),
  after("bad", "+completion", COMPLETION),
  after("-success", "-after skipped", COMPLETION),
  after("bad", "+expression", { EvalOp: 1, Expression: HOLDS }),
  after("good", "-expression", { EvalOp: 1, Expression: FALSE }),
  after("good", "+both", { EvalOp: 3, Expression: HOLDS }),
  after("bad", "-both", { EvalOp: 3, Expression: HOLDS }),
  after("bad", "+either", { EvalOp: 4, Expression: HOLDS }),
  after("good", "+either outcome", { EvalOp: 4, Expression: FALSE }),
  after("bad", "-either", { EvalOp: 4, Expression: FALSE }),
  after("off", "+disabled", {}),
  after("off by expression", "+disabled by expression", {}),
  after("forced", "+forced failure", FAILURE),
  after("forced", "-forced failure", {}),
  after("excused", "+forced success", {}),
  afterBoth("+and", {}, FAILURE),
  afterBoth("-and", {}, {}),
  afterBoth("+or", OR, OR),
  afterBoth("+or once", OR, { ...OR, ...FAILURE }),
  afterBoth("-or", { ...OR, EvalOp: 3, Expression: FALSE }, OR),
];

/** The tasks whose names start with + must run, and those that start with - must not. */
export const LINKS = {
  name: "Links",
  connections: [database()],
  variables: { N: 1 },
  tasks: CONSTRAINTS.flatMap(({ tasks }) => tasks),
  links: CONSTRAINTS.flatMap(({ links }) => links),
};

const inTurn = (...tasks) => ({
  tasks,
  links: tasks.slice(1).map(({ name }, place) => [tasks[place].name, name, COMPLETION]),
});
const twice = (name, steps, more) => forEach(name, eachItem([["a"], ["b"]]), { "User::Item": 0 }, steps, more);

export const ERRORS = {
  name: "Errors",
  connections: [database()],
  variables: { Item: "" },
  MaxErrorCount: 0,
  handlers: { OnError: { steps: [log("package heard", "System::SourceName")] }, OnWarning: {} },
  ...inTurn(
    twice("strict", [log("strict pass", "User::Item"), failing("first"), log("not after first")]),
    twice("lenient", [log("lenient pass", "User::Item"), failing("second")], { MaxErrorCount: 3 }),
    twice("contained", [
      failing("third", { handlers: { OnError: { ...STOPS_HERE, steps: [log("own handler", "User::Item")] } } }),
      log("not after third"),
    ]),
    failing("silenced", { DisableEventHandlers: true, handlers: { OnError: { steps: [log("not silenced")] } } }),
    sequence("atomic", {
      TransactionOption: 2,
      handlers: { OnError: { ...STOPS_HERE, steps: [log("why", "System::ErrorDescription")] } },
      steps: [log("rolled back"), failing("fourth")],
    }),
    sequence("committed", { TransactionOption: 2, steps: [log("kept")] }),
    sequence("watched", {
      handlers: {
        OnPreExecute: { steps: [log("before", "System::SourceName")] },
        OnPostExecute: { steps: [log("behind", "System::SourceName")] },
      },
      steps: [
        forEach("once", eachItem([["c"]]), { "User::Item": 0 }, [log("work")]),
        log("off", undefined, { Disabled: true }),
      ],
    }),
  ),
};
