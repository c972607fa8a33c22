import { CompileError } from "../../dsl/errors.js";
import type { HelpTopic } from "./commands.js";

const USAGE = `Usage:
  rowfuse run FILE [options]       Run the workflow or data flow that FILE exports as its default
  rowfuse run FILE --help          List its parameters
  rowfuse check FILE [options]     Check its types, and all that can be known without touching data
  rowfuse explain FILE [options]   Show its tasks and segments, and what was fused, pruned or kept on one thread
  rowfuse preview FILE [options]   Show the first rows at a step, and write nothing
  rowfuse bench FILE [options]     Time a data flow under other plans, and write to no destination
  rowfuse worker FILE --redis URL  Do the jobs of runs that are given the same --redis
  rowfuse infer FILE [options]     Print a data file's columns as TypeScript, from all of its values
  rowfuse infer KIND CONNECTION (--table NAME | --query SQL)
                                   Print its columns as TypeScript. KIND is sqlServer, postgres, sqlite or
                                   odbc. A CONNECTION of env:NAME is read from the environment
  rowfuse import PATH --out DIR    Write a .dtsx, a .dtproj, an .ispac or a folder of them as TypeScript
  rowfuse run PACKAGE.dtsx         Import a package and run it. check and explain take one too
  rowfuse dtexec /File PACKAGE     The same, with dtexec's options and exit codes

Options:
  --param NAME=VALUE    Set a parameter (repeat for more)
  --params FILE         Set parameters from a JSON object (repeat for more)
  --connection NAME=URL Repoint an imported package's connection (repeat for more)
  --map-path FROM=TO    Use the folder TO for Windows paths that start with FROM (repeat for more)
  --threads N           Use at most N threads for each data flow
  --memory-limit SIZE   Spill to disk past SIZE, such as 512MB
  --no-optimize         Run each step as a segment of its own
  --no-fsync            run: do not wait for outputs to reach the disk
  --json                run, explain, bench, import: print the result, or the error, as JSON
  --if-changed          run: skip file-to-file flows whose inputs, code, parameters and outputs are unchanged
  --report FILE         run: write the plan and its counts as a web page
  --samples N           run: put the first N rows of each output, rejects too, on that page
  --lineage TARGET      run: add OpenLineage events to a file, or post them to an http or https URL
  --redis URL           run, worker: use workers, by this Redis server. env:NAME reads it from the environment
  --queue NAME          run, worker: the workers' queue. The default is the pipeline's name
  --shared DIR          run: where jobs leave their rows, at the same path on every machine (.rowfuse)
  --job-size SIZE       run: about how much input a job takes
  --stall-timeout N     worker: after N seconds without a word from it, its job goes to another (10)
  --resume              run: go on from the workflow's checkpoint, if there is one
  --fixed               run: resume although the workflow or its parameters have changed
  --restart             run: start again, even if that repeats what an unfinished run did
  --checkpoint FILE     run: keep the checkpoint here. --no-checkpoint keeps none
  --concurrency N       run: let at most N tasks work at once
  --log FILE            run: add the workflow's events to a file, as JSON Lines
  --quiet               run: log only the workflow's warnings and errors
  --overwrite           import: replace files in DIR that differ
  --code                explain: print the generated code too
  --html FILE           explain: write the plan as a web page
  --distributed         explain: show the jobs that workers would get, and what must run in one place
  --mermaid             explain: print the plan as a Mermaid flowchart
  --task NAME           preview, bench: the data flow, in a workflow that has several
  --allow STEP          preview, bench: run a step although it may have side effects (repeat for more)
  --step NAME           preview: the step. The default is the first destination
  --output NAME         preview: one of its outputs, such as errors
  --rows N              preview: the rows in a page
  --runs N              bench: time each plan N times
  --plan NAME           bench: time only this plan beside the default (repeat for more)
  --save FILE           bench: keep the medians as a baseline
  --baseline FILE       bench: fail if a plan is slower than there by more than --threshold PERCENT (20)
  --delimiter TEXT      infer: what separates a text file's fields
  --no-header           infer: the file's first row is data
  --skip-rows N         infer: pass over the first N lines
  --skip-footer N       infer: pass over the last N lines
  --encoding NAME       infer: the file's, such as windows-1252
  --sheet NAME          infer: the workbook's sheet
  --row NAME            infer: the XML element that is a row
  --xsd FILE, --no-xsd  infer: take an XML file's types from this schema, or from none
  -h, --help            Show this text
  -v, --version         Show the version

Exit status: 0 done, 1 failed, 2 usage or compile error, 3 imported with items to finish, 130 cancelled.
`;

/** All of the usage, or what of it concerns one command. */
export function usageOf(topic: HelpTopic | undefined): string {
  return USAGE.replace(/^ {2}(?:rowfuse (\w+)|--([\w-]+)).*\n(?: {3}.*\n)*/gm, (entry, command, flag) =>
    topic === undefined || topic.command === command || topic.flags.includes(flag) ? entry : "",
  );
}

export function usageError(reason: string, hint = "See rowfuse --help."): CompileError {
  return new CompileError({ code: "usage", reason, hint });
}
