import { Connection } from "../connection.js";
import { unmapped } from "../findings.js";
import { unescaped } from "../read/xml.js";
import type { Scope } from "../scope.js";
import { encodingOf } from "../values/locales.js";
import { tableNameOf } from "../values/statement.js";
import { call, member } from "../write/code.js";
import type { Work } from "./task.js";

const [UTF_16, OEM, ANSI] = [1200, 437, 1252];
const CONTROLS: Record<string, string> = { CR: "\r", r: "\r", LF: "\n", n: "\n", t: "\t" };

export function bulkInsertOf(scope: Scope): Work {
  const { data } = scope.element;
  const [fileType = "", savedPage] = [data.get("DataFileType"), data.get("CodePage")];
  if (data.flag("UseFormatFile") || /Native/i.test(fileType)) unmapped("A format file or a native file is not mapped.");
  const codePage = /Wide/i.test(fileType) ? UTF_16 : savedPage === "OEM" ? OEM : Number(savedPage) || ANSI;
  const rowDelimiter = terminatorOf(data.get("RowTerminator") ?? "\r\n");
  const table = scope.setting("DestinationTableName", data.get("DestinationTableName") ?? "");
  const code = call(
    member(new Connection(data.get("DestinationConnectionName"), scope).database(), "bulkInsert"),
    typeof table === "string" ? tableNameOf(table) : table,
    new Connection(data.get("SourceConnectionName"), scope).path(),
    {
      delimiter: terminatorOf(data.get("FieldTerminator") ?? "\t"),
      rowDelimiter: /^[\r\n]+$/.test(rowDelimiter) ? undefined : rowDelimiter,
      qualifier: "",
      encoding: encodingOf(codePage),
      skipRows: data.number("FirstRow") > 1 ? data.number("FirstRow") - 1 : undefined,
      keepNulls: data.flag("KeepNulls"),
      keepIdentity: data.flag("KeepIdentity"),
      checkConstraints: data.flag("CheckConstraints", true),
      fireTriggers: data.flag("FireTriggers"),
      tableLock: data.flag("TableLock") || undefined,
    },
  );
  data.passOver("SortedData", "FormatFileConnectionName");
  return { code };
}

/** It may be saved as its characters' hexadecimal codes, or as the designer shows it. */
function terminatorOf(saved: string): string {
  if (/^([0-7][0-9a-f] ?)+$/i.test(saved)) return Buffer.from(saved.replaceAll(" ", ""), "hex").toString();
  return unescaped(saved)
    .replace(/^(?:Comma|Semicolon|Colon|Vertical Bar|Tab) \{(.)\}$/i, "{$1}")
    .replace(/\{(CR|LF|.)\}|\\([rnt])/g, (_, braced, letter) => CONTROLS[braced ?? letter] ?? braced);
}
