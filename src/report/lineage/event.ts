// The part of OpenLineage 2-0-2 that rowfuse sends.

export type Facet<Fields> = Fields & { readonly _producer: string; readonly _schemaURL: string };

/** What a job or a dataset goes by. */
export interface LineageName {
  readonly namespace: string;
  readonly name: string;
}

export interface RunOfJob {
  readonly run: { readonly runId: string };
  readonly job: LineageName;
}

export interface InputField extends LineageName {
  readonly field: string;
  readonly transformations: readonly {
    readonly type: "DIRECT";
    readonly subtype: "IDENTITY" | "TRANSFORMATION" | "AGGREGATION";
  }[];
}

export type StateChange = "CREATE" | "OVERWRITE";

export interface LineageDataset extends LineageName {
  readonly facets: {
    readonly schema: Facet<{ readonly fields: readonly { readonly name: string; readonly type: string }[] }>;
    readonly columnLineage?: Facet<{
      readonly fields: Readonly<Record<string, { readonly inputFields: readonly InputField[] }>>;
    }>;
    readonly lifecycleStateChange?: Facet<{ readonly lifecycleStateChange: StateChange }>;
  };
  readonly outputFacets?: { readonly outputStatistics: Facet<{ readonly rowCount: number }> };
}

/** An OpenLineage run event: a data flow or a workflow has started, or has ended. It is plain JSON data. */
export interface LineageEvent {
  readonly eventType: "START" | "COMPLETE" | "FAIL" | "ABORT";
  readonly eventTime: string;
  readonly producer: string;
  readonly schemaURL: string;
  readonly run: {
    readonly runId: string;
    readonly facets: {
      readonly parent?: Facet<RunOfJob & { readonly root: RunOfJob }>;
      readonly errorMessage?: Facet<{ readonly message: string; readonly programmingLanguage: string }>;
    };
  };
  readonly job: LineageName & {
    readonly facets: {
      readonly jobType: Facet<{
        readonly processingType: "BATCH";
        readonly integration: "ROWFUSE";
        readonly jobType: "DATA_FLOW" | "WORKFLOW";
      }>;
      readonly sql?: Facet<{ readonly query: string }>;
    };
  };
  readonly inputs: readonly LineageDataset[];
  readonly outputs: readonly LineageDataset[];
}

export type LineageListener = (event: LineageEvent) => void | Promise<void>;
