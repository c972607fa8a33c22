// What the command line can be asked to do.
import type { WorkflowEvent } from "../../runtime/workflow/job.js";
import type { BenchmarkOptions } from "../bench/options.js";
import type { DryOptions } from "../dry/dry-flow.js";
import type { InferRequest } from "../infer/infer-database.js";
import type { FileRequest } from "../infer/infer-file.js";
import type { ExplainOptions } from "../run/explain.js";
import type { RunOptions, WorkflowOptions } from "../run/options.js";

export interface PipelineCommand {
  readonly name: "run" | "check" | "explain" | "preview" | "bench" | "worker" | "parameters";
  readonly file: string;
  readonly paramsFiles?: readonly string[];
  /** By name. */
  readonly connections?: Readonly<Record<string, string>>;
  readonly options: RunOptions;
  readonly workflowOptions: Omit<WorkflowOptions, keyof RunOptions>;
  readonly json?: boolean;
  readonly explanation?: Pick<ExplainOptions, "code" | "format" | "distributed"> & { readonly page?: string };
  readonly stallSeconds?: number;
  readonly preview?: PreviewRequest;
  readonly bench?: Omit<BenchmarkOptions, keyof RunOptions>;
  readonly log?: string;
  /** A file or a URL. */
  readonly lineage?: string;
  /** The types of event to print, if not all. */
  readonly shown?: readonly WorkflowEvent["type"][];
}

export interface PreviewRequest extends DryOptions {
  readonly output?: string;
  /** In a page. */
  readonly rows?: number;
}

export interface ImportCommand {
  readonly name: "import";
  readonly path: string;
  readonly out: string;
  readonly json: boolean | undefined;
  readonly overwrite: boolean | undefined;
  /** Where the tables of configurations are, by their connections' names. */
  readonly connections: Readonly<Record<string, string>>;
}

export interface HelpTopic {
  readonly command: string;
  readonly flags: readonly string[];
}

export type Command =
  | { readonly name: "help"; readonly topic?: HelpTopic }
  | { readonly name: "version" }
  | ({ readonly name: "infer" } & InferRequest)
  | { readonly name: "inferFile"; readonly file: string; readonly request: FileRequest }
  | ImportCommand
  | PipelineCommand;
