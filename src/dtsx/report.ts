import { counted } from "../../dsl/wording.js";
import type { Item, Note } from "./findings.js";

export interface PackageReport {
  /** From the imported path. */
  readonly package: string;
  /** From the output folder. */
  readonly module: string | undefined;
  readonly status: "converted" | "unfinished" | "unreadable";
  /** Why it is unreadable. */
  readonly error: string | undefined;
  readonly items: readonly Item[];
  readonly notes: readonly Note[];
}

interface ImportReport {
  readonly totals: Record<"packages" | PackageReport["status"] | "items" | Item["kind"], number>;
  readonly packages: readonly PackageReport[];
  /** About what the packages of a project share. */
  readonly notes: readonly Note[];
}

export const REPORT_FILE = "REPORT.md";
export const REPORT_HEADING = "# Import report";

const KINDS: Record<Item["kind"], string> = {
  script: "Scripts to port",
  "third-party": "Third-party parts",
  unmapped: "Parts and settings that are not mapped",
  invalid: "Packages that rowfuse's checks refuse",
};

export function reportOf(packages: readonly PackageReport[], notes: readonly Note[]): ImportReport {
  const items = packages.flatMap((each) => each.items).filter(({ disabled }) => !disabled);
  const withStatus = (wanted: string) => packages.filter(({ status }) => status === wanted).length;
  const byKind = Object.keys(KINDS).map((wanted) => [wanted, items.filter(({ kind }) => kind === wanted).length]);
  const statuses = {
    converted: withStatus("converted"),
    unfinished: withStatus("unfinished"),
    unreadable: withStatus("unreadable"),
  };
  return {
    totals: { packages: packages.length, ...statuses, items: items.length, ...Object.fromEntries(byKind) },
    packages,
    notes,
  };
}

export function summaryOf({ totals }: ImportReport): string {
  const { packages, converted, unfinished, unreadable, items } = totals;
  const rest = [
    unfinished > 0 && `${unfinished} with ${counted(items, "item")} to finish`,
    unreadable > 0 && `${unreadable} unreadable`,
  ];
  return [`${counted(packages, "package")}: ${converted} converted in full`, ...rest].filter(Boolean).join(", ");
}

/** A package's text stays text. */
const plain = (text: string) => text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>|&#~]|(?<=:)\/|(?<=www)\./g, "\\$&");

function tableOf(header: readonly string[], rows: readonly (readonly (string | number)[])[]): string[] {
  const lines = [header, header.map(() => "---"), ...rows.map((row) => row.map((cell) => plain(String(cell))))];
  return rows.length === 0 ? [] : [lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")];
}

const listOf = (notes: readonly Note[]) =>
  notes.length === 0 ? [] : [notes.map(({ where, message }) => `- ${plain(where)}: ${plain(message)}`).join("\n")];

export function markdownOf(report: ImportReport): string {
  const itemRow = ({ kind, where, message, disabled, files }: Item) => [
    where,
    disabled ? `${kind}, disabled` : kind,
    message,
    files.join(", "),
  ];
  const sections = report.packages
    .filter(({ items, notes, error }) => items.length + notes.length > 0 || error)
    .flatMap((each) => [
      `## ${plain(each.package)}`,
      ...(each.error ? [plain(each.error)] : []),
      ...tableOf(["Where", "Kind", "To do", "Original"], each.items.map(itemRow)),
      ...listOf(each.notes),
    ]);
  const blocks = [
    REPORT_HEADING,
    `${summaryOf(report)}. A package with an item to finish stops before its first task, unless that item is disabled.`,
    ...tableOf(
      ["To finish", "Items"],
      Object.entries(KINDS).map(([kind, label]) => [label, report.totals[kind as Item["kind"]]]),
    ),
    ...tableOf(
      ["Package", "Module", "Status", "Items"],
      report.packages.map((each) => [
        each.package,
        each.module ?? "",
        each.status,
        each.items.filter(({ disabled }) => !disabled).length,
      ]),
    ),
    ...(report.notes.length > 0 ? ["## Shared connections and parameters", ...listOf(report.notes)] : []),
    ...sections,
  ];
  return `${blocks.join("\n\n")}\n`;
}
