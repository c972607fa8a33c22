// Tells which kind a component is. Its class has many spellings, and may be a GUID that differs from version to version.
import { Unmapped } from "../findings.js";
import { isMicrosofts } from "../read/package.js";
import type { Xml } from "../read/xml.js";
import type { Task } from "../tasks/task.js";
import { changeSource, changeSplitter } from "./changes.js";
import { fuzzyGrouping, fuzzyLookup, miningQuery, termExtraction, termLookup } from "./cleansing.js";
import { audit, characterMap, copyColumn, dataConversion, derivedColumn } from "./columns.js";
import { command, tableDestination, tableSource } from "./databases.js";
import { dimension } from "./dimension.js";
import {
  exportColumn,
  importColumn,
  rawDestination,
  rawSource,
  readerDestination,
  recordsetDestination,
} from "./files.js";
import { flatFileDestination, flatFileSource } from "./flat-files.js";
import { merge, mergeJoin, unionAll } from "./joins.js";
import { cacheTransform, lookup } from "./lookup.js";
import type { Part } from "./part.js";
import { pivot, unpivot } from "./pivots.js";
import { scriptComponent } from "./placeholder.js";
import { conditionalSplit, distributor, multicast, rowCount, sampling } from "./routing.js";
import { aggregate, sort } from "./rowsets.js";
import { xmlSource } from "./xml-source.js";

type Converter = (part: Part, task: Task) => void;

/** Each with the last words of its class's names, and a property that only it has, on itself or on a column or an output. */
const KINDS: readonly [Converter, classes: string, property?: string][] = [
  [scriptComponent, "ScriptComponentHost", "SourceCode"],
  [flatFileSource, "FlatFileSource", "RetainNulls"],
  [flatFileDestination, "FlatFileDestination", "Overwrite"],
  [lookup, "Lookup", "SqlCommandParam"],
  [dimension, "SCD", "CurrentRowWhere"],
  [fuzzyLookup, "FuzzyLookup BestMatch", "MatchIndexOptions"],
  [fuzzyGrouping, "FuzzyGrouping GroupDups", "ToBeCleaned"],
  [termExtraction, "TermExtraction", "WordOrPhrase"],
  [termLookup, "TermLookup", "RefTermTable"],
  [miningQuery, "PXPipelineDMQuery", "QueryText"],
  [tableSource, "OLEDBSource ExcelSource DataReaderSourceAdapter", "SqlCommandVariable"],
  [tableSource, "SSISODBCSrc", "FetchMethod"],
  [tableDestination, "OLEDBDestination ExcelDestination ADONETDestination", "OpenRowset"],
  [tableDestination, "SSISODBCDst", "InsertMethod"],
  [tableDestination, "SQLServerDestination", "BulkInsertTableName"],
  [command, "OLEDBCommand", "SqlCommand"],
  [rawDestination, "RawDestination", "WriteOption"],
  [rawSource, "RawSource", "FileNameVariable"],
  [xmlSource, "XmlSourceAdapter"],
  [changeSource, "CDCSource CDCSrc CDCSrcComponent"],
  [changeSplitter, "CDCSplitter CDCSplit CDCSplitComponent CDCSplitterComponent"],
  [conditionalSplit, "ConditionalSplit", "IsDefaultOut"],
  [derivedColumn, "DerivedColumn", "FriendlyExpression"],
  [dataConversion, "DataConvert", "FastParse"],
  [copyColumn, "CopyMap", "copyColumnId"],
  [characterMap, "CharacterMap", "MapFlags"],
  [audit, "Lineage", "LineageItemSelected"],
  [importColumn, "Inserter", "ExpectBOM"],
  [exportColumn, "Extractor", "AllowAppend"],
  [sort, "Sort", "EliminateDuplicates"],
  [aggregate, "Aggregate", "KeyScale"],
  [pivot, "Pivot", "PivotUsage"],
  [unpivot, "UnPivot", "DestinationColumn"],
  [mergeJoin, "MergeJoin", "NumKeyColumns"],
  [sampling, "PctSampling RowSampling", "SamplingValue"],
  [cacheTransform, "Cache", "TreatDuplicateKeysAsError"],
  [rowCount, "RowCount"],
  [recordsetDestination, "RecordsetDestination"],
  [readerDestination, "DataReaderDestinationAdapter"],
  [merge, "Merge"],
  [unionAll, "UnionAll"],
  [multicast, "Multicast"],
  [distributor, "BalancedDataDistributor BDD"],
];

export function converterOf(component: Xml): Converter {
  const [type] = (component.get("UserComponentTypeName") || component.get("componentClassID") || "").split(",");
  const isGuid = type.startsWith("{");
  // Some of Microsoft's own have no contact, and Attunity made the ODBC ones.
  if (isGuid ? !/Microsoft|ODBC.*Attunity|^$/.test(component.get("contactInfo") ?? "") : !isMicrosofts(type))
    throw new Unmapped(`It is the third-party component ${type}.`, "third-party");
  const converter = isGuid ? byProperties(component) : byClass(type);
  if (converter === undefined) throw new Unmapped(`There is no counterpart of the component ${type}.`);
  return converter;
}

function byClass(type: string): Converter | undefined {
  const word = type.replace(/\.\d+$/, "").replace(/^.*\./s, "");
  return KINDS.find(([, classes]) => classes.toLowerCase().split(" ").includes(word.toLowerCase()))?.[0];
}

function byProperties(component: Xml): Converter | undefined {
  const has = new Set(component.descendants("property").map(({ name }) => name));
  const outputs = component.all("output");
  const known = KINDS.find(([, , property]) => property !== undefined && has.has(property))?.[0];
  if (known) return known;
  if (has.has("VariableName")) return outputs.length > 0 ? rowCount : recordsetDestination;
  if (has.has("OutputColumnLineageID")) return outputs[0]?.flag("isSorted") ? merge : unionAll;
  if (has.size > 0 || outputs.length === 0 || !outputs.every((output) => output.flag("deleteOutputOnPathDetached")))
    return undefined;
  return outputs.some((output) => output.number("exclusionGroup") > 0) ? distributor : multicast;
}
