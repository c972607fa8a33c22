import type { FlowDescription, StepDescription } from "../../compiler/explain/description.js";
import { dotted, rowsText } from "./figures.js";

/** The way from one step's output to another step. */
export interface FlowPath {
  readonly from: number;
  readonly output: string;
  readonly to: number;
  /** The output's name, unless it goes without saying. */
  readonly branch?: string;
  readonly rows?: number;
  /** It is an error output, or has only rows that came from one. */
  readonly isError: boolean;
  readonly isReference: boolean;
}

/** A flow's paths, and the steps that only rejected rows reach. */
export function pathsOf({ steps }: FlowDescription): { paths: FlowPath[]; errorSteps: ReadonlySet<number> } {
  const errorSteps = new Set<number>();
  const paths = steps.flatMap(({ id, inputs }) => {
    const arriving = inputs.map(({ step, output, isReference }): FlowPath => {
      const { isError, run } = steps[step].outputs.find(({ name }) => name === output) ?? {};
      return {
        from: step,
        output,
        to: id,
        branch: output === "main" || (isReference && output === "table") ? undefined : output,
        rows: run?.rows,
        isError: isError === true || errorSteps.has(step),
        isReference,
      };
    });
    const flowing = arriving.filter(({ isReference }) => !isReference);
    if (flowing.length > 0 && flowing.every(({ isError }) => isError)) errorSteps.add(id);
    return arriving;
  });
  return { paths, errorSteps };
}

export const pathText = ({ branch, isReference, rows }: FlowPath): string =>
  dotted(branch, isReference && "reference", rows !== undefined && rowsText(rows));

export const stepTitle = ({ role, name }: StepDescription): string => (role === undefined ? name : `${role} ${name}`);

export const cacheText = ({ cache }: StepDescription): string | undefined =>
  cache && `${cache.mode === "none" ? "no" : cache.mode} cache`;
