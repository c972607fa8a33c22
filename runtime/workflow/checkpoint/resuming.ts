// Starts a checkpoint, or takes up the one that an earlier run left.
import { CompileError, RunError } from "../../../dsl/errors.js";
import { listed } from "../../../dsl/wording.js";
import { CLASHED } from "../clashes.js";
import { CHANGED } from "../loaded-files.js";
import { restoreRecordsets } from "../memories.js";
import { RACED } from "../races.js";
import { adoptMarks, type Inquiry, tookPlace } from "./doubts.js";
import { effectsIn, unknownEffects } from "./effects.js";
import { apply, type Entry, FORMAT, type Header, parseCheckpoint, VERSION } from "./format.js";
import { type Key, namesIn } from "./progress.js";
import { type NewStart, startAgain } from "./starting-again.js";

export interface Beginning extends NewStart {
  readonly resumes: boolean;
  /** Its hashes are salted with the execution's id. */
  fingerprint(): Promise<Pick<Header, "definition" | "tasks" | "parameters">>;
}

/** Gives what became of an earlier run's checkpoint, if there was one. */
export async function begin(beginning: Beginning): Promise<"resumed" | "discarded" | undefined> {
  const { root, checkpoint, resumes, isFixed } = beginning;
  const { plan, progress } = root.place;
  const text = await checkpoint.read();
  const earlier = text === undefined ? undefined : earlierRunIn(text, beginning);
  if (earlier !== undefined && resumes) root.inputs.execution = earlier.header.execution;
  const { execution } = root.inputs;
  const header: Header = {
    format: FORMAT,
    version: VERSION,
    workflow: plan.name,
    execution,
    ...(await beginning.fingerprint()),
    hasEffects: true,
  };
  if (earlier === undefined) {
    await checkpoint.start(header, []);
    return text === undefined ? undefined : "discarded";
  }
  if (!resumes) return startAgain(earlier, header, beginning).then(() => "discarded");
  refuseChanges(earlier.header, header, isFixed, checkpoint.name);
  const entries = await settled(withoutRaces(earlier.entries, isFixed), beginning);
  refuseLostTasks(entries, earlier.header, header, checkpoint.name);
  progress.clear();
  for (const entry of entries) apply(entry, progress);
  restoreRecordsets(plan, progress);
  restoreLoadedFiles(entries, beginning);
  beginning.footprints.clashes.missEarlierTasks();
  await checkpoint.start(header, entries);
  return "resumed";
}

function earlierRunIn(text: string, { checkpoint, restarts }: Beginning) {
  try {
    const { header, entries } = parseCheckpoint(text, checkpoint.name);
    const isUndescribed = !header.hasEffects && entries.some(({ outcome }) => outcome === "succeeded");
    return { header, entries: isUndescribed ? [unknownEffects(), ...entries] : entries };
  } catch (error) {
    // Whatever is not a checkpoint is never replaced.
    if (restarts && text.startsWith(`{"format":"${FORMAT}"`)) return undefined;
    throw error;
  }
}

function withoutRaces(entries: readonly Entry[], isFixed: boolean): Entry[] {
  const isRace = ({ claim }: Entry) => claim?.startsWith(RACED) || claim?.startsWith(CLASHED);
  const race = entries.find(isRace)?.claim;
  if (race === undefined || isFixed) return entries.filter((entry) => !isRace(entry));
  const isRead = race.startsWith(RACED);
  throw new RunError({
    code: isRead ? "unordered_read" : "unordered_write",
    reason: `In the run that would be resumed, ${race.slice((isRead ? RACED : CLASHED).length)}.`,
    hint: `Put those tasks in order, and start again. To keep what was ${isRead ? "read" : "written"}, add --fixed.`,
  });
}

/** A fix excuses only those changes to loaded files that the user has been told of. */
function restoreLoadedFiles(entries: readonly Entry[], { footprints: { loaded }, isFixed }: Beginning): void {
  for (const entry of entries) {
    for (const { task, effects } of effectsIn(entry)) loaded.note(task, effects);
    if (isFixed && entry.claim?.startsWith(CHANGED)) loaded.forget(entry.claim.slice(CHANGED.length));
  }
}

function refuseChanges(earlier: Header, now: Header, isFixed: boolean, file: string): void {
  const refuse = (reason: string, hint: string): never => {
    throw new CompileError({ code: "checkpoint_mismatch", reason, hint, file });
  };
  if (earlier.workflow !== now.workflow) {
    refuse(
      `The checkpoint is of the workflow ${JSON.stringify(earlier.workflow)}.`,
      "Give each workflow a checkpoint of its own.",
    );
  }
  const names = new Set([...Object.keys(earlier.parameters), ...Object.keys(now.parameters)]);
  const changed = [...names].filter((name) => earlier.parameters[name] !== now.parameters[name]);
  if (isFixed || (changed.length === 0 && earlier.definition === now.definition)) return;
  const what = earlier.definition === now.definition ? `The value of ${listed(changed)}` : "The workflow";
  const hint =
    "If the change is a fix, add --fixed or { fixed: true } to go on. To start again, give --restart in place of --resume.";
  refuse(`${what} has changed since the checkpoint was written.`, hint);
}

/** The entries that count, none of which is in doubt any more. */
async function settled(entries: readonly Entry[], inquiry: Inquiry): Promise<Entry[]> {
  const confirmed = new Set(entries.map(({ confirms }) => confirms));
  const kept: Entry[] = [];
  for (const { commit, confirms: _, ...entry } of entries) {
    if (commit !== undefined) adoptMarks(commit, inquiry);
    if (commit !== undefined && !confirmed.has(commit.id) && !(await tookPlace(entry.task as Key, commit, inquiry)))
      continue;
    // The settings of a later commit's database may depend on it.
    apply(entry, inquiry.root.place.progress);
    kept.push(entry);
  }
  return kept;
}

/** A finished task that a fix has renamed would be done again, and one that has taken its name would not be done. */
function refuseLostTasks(entries: readonly Entry[], earlier: Header, now: Header, file: string): void {
  const pathOf = (task: Key) => [now.workflow, ...namesIn(task)].join("/");
  const finished = [
    ...new Set(
      entries.flatMap(({ task, outcome, claim }) => (task && (outcome === "succeeded" || claim) ? pathOf(task) : [])),
    ),
  ];
  const begun = Object.keys(earlier.tasks).filter((path) => finished.some((done) => `${done}/`.startsWith(`${path}/`)));
  for (const path of [...finished, ...begun]) {
    const hash = earlier.tasks[path];
    const hasMoved =
      now.tasks[path] !== hash &&
      Object.keys(now.tasks).some((other) => now.tasks[other] === hash && earlier.tasks[other] !== hash);
    if (Object.hasOwn(now.tasks, path) && !hasMoved) continue;
    const reason = `The checkpoint has work of the task ${JSON.stringify(path)}, and that task no longer has that name.`;
    const hint =
      "Give it its old name with .named(), and any new task another. Or start again, with --restart in place of --resume.";
    throw new CompileError({ code: "checkpoint_mismatch", reason, hint, file });
  }
}
