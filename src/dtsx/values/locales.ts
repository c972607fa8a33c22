import type { Value } from "../write/code.js";

/** Windows's locale ids. */
const LOCALES = new Map(
  `127 en-US 1025 ar-SA 1026 bg-BG 1027 ca-ES 1028 zh-TW 1029 cs-CZ 1030 da-DK 1031 de-DE 1032 el-GR 1033 en-US 1034 es-ES
  1035 fi-FI 1036 fr-FR 1037 he-IL 1038 hu-HU 1039 is-IS 1040 it-IT 1041 ja-JP 1042 ko-KR 1043 nl-NL 1044 nb-NO 1045 pl-PL
  1046 pt-BR 1048 ro-RO 1049 ru-RU 1050 hr-HR 1051 sk-SK 1053 sv-SE 1054 th-TH 1055 tr-TR 1057 id-ID 1058 uk-UA 1059 be-BY
  1060 sl-SI 1061 et-EE 1062 lv-LV 1063 lt-LT 1065 fa-IR 1066 vi-VN 1081 hi-IN 1086 ms-MY 2052 zh-CN 2055 de-CH 2057 en-GB
  2058 es-MX 2060 fr-BE 2064 it-CH 2067 nl-BE 2070 pt-PT 3073 ar-EG 3076 zh-HK 3079 de-AT 3081 en-AU 3082 es-ES 3084 fr-CA
  4105 en-CA 4108 fr-CH 5129 en-NZ 6153 en-IE 7177 en-ZA 9226 es-CO 9242 sr-Latn-RS 10250 es-PE 11274 es-AR 13321 en-PH
  13322 es-CL 16393 en-IN 17417 en-MY 18441 en-SG`
    .match(/\d+ \S+/g)
    ?.map((pair) => [Number.parseInt(pair, 10), pair.split(" ")[1]]),
);

export const localeOf = (id: number): string | undefined => LOCALES.get(id);

/** Undefined for UTF-8, which is rowfuse's default. */
export function encodingOf(codePage: number): string | undefined {
  const named: Record<number, string> = { 1200: "utf-16le", 1201: "utf-16be", 20127: "ascii", 65000: "utf-7" };
  if (codePage === 65001) return undefined;
  if (codePage > 28590 && codePage < 28607) return `iso-8859-${codePage - 28590}`;
  return named[codePage] ?? (codePage >= 1250 && codePage <= 1258 ? `windows-${codePage}` : `cp${codePage}`);
}

/** How SQL Server compares keys by default. */
export const SQL_SERVER_COLLATION = { ignoreCase: true, ignoreTrailingSpaces: true };

const COMPARISON_FLAGS = {
  ignoreCase: 1,
  ignoreAccents: 2,
  ignoreSymbols: 4,
  ignoreKanaType: 0x10000,
  ignoreWidth: 0x20000,
};

/** @param locale Given where order matters, which in SSIS is a dictionary's. */
export function collationOf(flags: number, locale?: string): Value {
  const set = Object.entries(COMPARISON_FLAGS).flatMap(([name, bit]) => (flags & bit ? [[name, true]] : []));
  return locale === undefined && set.length === 0 ? undefined : { locale, ...Object.fromEntries(set) };
}
