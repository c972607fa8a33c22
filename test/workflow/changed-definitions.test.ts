// What a resumed run takes for a change, when the program's own text is the same.
import { csv, dataFlow, rows, sequence, sftp, source, t } from "rowfuse";
import { expect, test } from "vitest";
import { folderWith } from "../support/folder.ts";
import { outcomeOf, recorder } from "./tasks.ts";

const { note, failing } = recorder();

/** The code of the error of a run that is built with one value, and resumes one that was built with another. */
async function codeAfterChange(build, before, after) {
  const options = { cwd: folderWith().cwd, checkpoint: undefined, resume: true };
  const job = (value) => sequence("job", [note("first"), failing("second"), build(value)]);
  await outcomeOf(job(before), options);
  return (await outcomeOf(job(after), options)).error.code;
}

test.each(["table", "rows", "site", "location", "memory", "holder", "once", "toJSON"])(
  "a value or a column that is called %s counts",
  async (name) => {
    const given = (value) => note("third", { [name]: value });
    const typed = (type) => dataFlow("third", [source(rows([], { [name]: type })).to(csv("out.csv"))]);
    expect(await codeAfterChange(given, "a", "a")).toBe("task_failed");
    expect(await codeAfterChange(given, "a", "b")).toBe("checkpoint_mismatch");
    expect(await codeAfterChange(typed, t.int(), t.string())).toBe("checkpoint_mismatch");
  },
);

test.each([
  ["a password", (password) => sftp("sftp://etl@localhost", { password })],
  ["a password in a URL", (password) => sftp(`sftp://etl:${password}@localhost`)],
  ["a passphrase", (passphrase) => sftp("sftp://etl@localhost", { privateKey: "key\n", passphrase })],
  ["a private key", (key) => sftp("sftp://etl@localhost", { privateKey: `${key}\n` })],
])("%s is left out of the hashes", async (_, serverWith) => {
  const task = (secret) => serverWith(secret).createFolder("in").disabled();
  expect(await codeAfterChange(task, "old", "new")).toBe("task_failed");
});
