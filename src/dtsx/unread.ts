// Finds the settings that a conversion did not look at, so that none is dropped in silence.
import { unmapped } from "./findings.js";
import type { Xml } from "./read/xml.js";

/** They tune SSIS's own engine, describe the package, or matter only to its designer. */
const HARMLESS = new Set(
  `AllowImplicitStringConversion AlwaysUseDefaultCodePage AutoAdjustBufferSize AutoExtendFactor BatchSize
  BindCharColumnAs BindCharColumnsAs BindNumericAs BLOBTempStoragePath BufferTempStoragePath BulkInsertOrder
  BulkInsertTimeout BypassPrepare ChangeDetectionRetryInterval ChangeDetectionTimeout CheckpointFileName
  CheckpointUsage ChunkSize CodePage CommandTimeout ConnectRetryCount ConnectRetryInterval CopyReferenceTable
  CountDistinctKeys CountDistinctScale DataSourceID DefaultBufferMaxRows DefaultBufferSize DefaultCodePage
  DelayValidation Description DropExistingMatchIndex EngineThreads ExecuteOutOfProcess ExposeCharColumnsAsUnicode
  ExtendedLogging FastLoadMaxInsertCommitSize FetchMethod ForceTruncate IgnoreDatabasesInNotOnlineState
  IncludeInDebugDump InsertMethod IntegerMapping IsBig Keys KeyScale LobChunkSize LocalConnectionForLogging
  LoggingMode MatchIndexName MatchIndexOptions MaxBuffersPerInput MaximumThreads MaxInsertCommitSize
  MaxMemoryUsage MaxMemoryUsage64 Name NoMatchCachePercentage OperationName ProtectionLevel RequireFullFileName
  Retries RunInOptimizedMode SaveCheckpoints ServerVersion StatementTimeout TaskName TaskOperationName Timeout
  TimeOut TransactionSize TypeConversionMode UseBulkInsertWhenPossible UsePassiveMode UserComponentTypeName
  WarmCaches WindowStyle`.split(/\s+/),
);
/** Harmless where nothing reads them, but a task that does takes only the saved value. */
const ONLY_AS_SAVED = ["CodePage", "TimeOut"];
const UNSET = /^(|0|false)$/i;

type Setting = readonly [holder: Xml, name: string, value: string];

const isHarmless = (name: string) => HARMLESS.has(name.replace(/^.*\[(.*)\]$/, "$1"));

export function refuseUnreadSettings(settings: readonly Setting[], subject = "It"): void {
  for (const [holder, name, value] of settings)
    if (!holder.asked.has(name) && !isHarmless(name) && !UNSET.test(value.trim()))
      unmapped(`${subject} has the setting ${name}, which is not mapped.`);
}

/** For an element's expressions, and what configurations and the command line set. */
export function refuseUnreadChanges(owner: Xml, subject = "It"): void {
  for (const { name, asked, text } of owner.all("PropertyExpression"))
    if (!asked.has(name) && (!isHarmless(name) || ONLY_AS_SAVED.includes(name)) && text.trim() !== "")
      unmapped(`${subject} has an expression for ${name}, which is not mapped.`);
  refuseUnreadSettings(settingsIn(owner, owner.assigned), subject);
}

/** For the elements within a task's settings. */
export function refuseOtherChildren({ children }: Xml, known: readonly string[]): void {
  const other = children.find(({ tag }) => !known.includes(tag));
  if (other) unmapped(`It has the setting ${other.tag}, which is not mapped.`);
}

const settingsIn = (holder: Xml, values: ReadonlyMap<string, string>): Setting[] =>
  Array.from(values, ([name, value]) => [holder, name, value]);

export const attributesOf = (holder: Xml): Setting[] => settingsIn(holder, holder.attributes);

export const propertiesOf = (holder: Xml): Setting[] => holder.properties.map(({ name, text }) => [holder, name, text]);
