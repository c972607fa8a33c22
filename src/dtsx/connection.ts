import { unmapped } from "./findings.js";
import { connectionCalled } from "./read/property-paths.js";
import { isTrue, type Xml } from "./read/xml.js";
import type { Scope } from "./scope.js";
import { refuseUnreadChanges } from "./unread.js";
import {
  ftpAddressOf,
  onlyFor,
  passwordOf,
  savedPassword,
  serverOf,
  withoutPassword,
} from "./values/saved-password.js";
import { settingsOf } from "./values/secrets.js";
import { columnCode, TEXT, typeCode, typeOfColumn } from "./values/types.js";
import { type Code, call, js, template, type Value } from "./write/code.js";
import { withoutEquals } from "./write/names.js";

const DATABASES = ["OLEDB", "ODBC", "ADO.NET", "ADO"];
const KNOWN_PROVIDERS = /^(SQLNCLI|SQLOLEDB|MSOLEDBSQL|MSDASQL|(System|Microsoft)\.Data\.(SqlClient|OleDb|Odbc))/i;
const CAW_NOTE = "SSIS's own .caw file cannot be read. Rebuild it by running the flow that writes it.";

/** A connection manager of a package or a project. Each method declares it as what a task needs it to be. */
export class Connection {
  readonly element: Xml;
  readonly scope: Scope;
  readonly #user: Scope;

  /** @param reference Its id, its name, or its path in the package. */
  constructor(reference: string | undefined, user: Scope) {
    const { root, project } = user.unit;
    const name =
      reference?.replace(/:(?:external|invalid)$|^(?:Package|Project)\.ConnectionManagers\[(.*)\]$/s, "$1") ?? "";
    if (name === "") unmapped("It has no connection.");
    this.element = connectionCalled(name, root, project) ?? project.missingConnection(name);
    this.scope = root.all("ConnectionManager").includes(this.element)
      ? user.lineage[0]
      : user.surroundings.neighbours.connections;
    this.#user = user;
  }

  get name(): string {
    return withoutEquals(this.element.name);
  }

  get kind(): string {
    const kind = (this.element.get("CreationName") ?? "").split(":")[0].toUpperCase();
    return kind === "OLEDB" && /Extended Properties=["']*Excel/i.test(this.saved) ? "EXCEL" : kind;
  }

  get saved(): string {
    return this.get("ConnectionString") ?? "";
  }

  get(setting: string): string | undefined {
    this.element.passOver(setting);
    return this.element.assigned.get(setting) ?? this.element.data.get(setting);
  }

  database(): Code {
    return this.#declared(DATABASES, "database", () => {
      const saved = this.#savedForDatabase();
      if (this.scope.unit.project.isForRun) this.scope.unit.project.unsaved.add(`${this.name}.password`);
      const part = (property: string) => this.scope.setting(property, undefined, TEXT, this.element);
      return call("connection", this.name, this.#expressionFor("ConnectionString") ?? this.scope.text(saved), {
        server: part("ServerName"),
        database: part("InitialCatalog"),
        user: part("UserName"),
        password: this.#expressionFor("Password") ?? this.#databasePassword(),
        retain: isTrue(this.get("RetainSameConnection") ?? this.get("Retain") ?? "") || undefined,
      });
    });
  }

  path(): Code {
    return this.#declared(["FLATFILE", "MULTIFLATFILE", "FILE", "MULTIFILE", "EXCEL"], "path", () => {
      if (this.kind !== "EXCEL") {
        if (this.saved.includes("|"))
          unmapped(`The connection ${this.name} lists several paths. Use one pattern, or a loop.`);
        return call("windowsPath", this.scope.pathSetting("ConnectionString", this.saved, this.name, this.element));
      }
      const inSettings = this.#inComputedSettings(js`/Data Source=([^;]*)/i`);
      const saved = this.get("ServerName") ?? this.#valueAt("data source") ?? this.saved;
      return call(
        "windowsPath",
        inSettings ??
          this.#expressionFor("ServerName") ??
          this.scope.pathSetting("ExcelFilePath", saved, this.name, this.element),
      );
    });
  }

  cache(): Code {
    return this.#declared(["CACHE"], "cache", () => {
      const columns = this.element.data.all("CacheColumn");
      const usesFile = isTrue(this.get("UseFile") ?? "");
      if (usesFile) this.#note(CAW_NOTE);
      const file = usesFile
        ? call(
            "windowsPath",
            this.scope.pathSetting("ConnectionString", this.saved || this.get("FileName"), this.name, this.element),
          )
        : undefined;
      const declared = new Map(columns.map((column) => [column.name, columnCode(typeOfColumn(column))]));
      return call("cache", declared, { on: this.#cacheKey, duplicates: "first", matchNulls: true, file });
    });
  }

  get #cacheKey(): string[] {
    const keys = this.element.data.all("CacheColumn").filter((column) => column.number("IndexPosition") > 0);
    return keys
      .sort((one, other) => one.number("IndexPosition") - other.number("IndexPosition"))
      .map(({ name }) => name);
  }

  smtp(): Code {
    return this.#declared(["SMTP"], "server", () => {
      if (/true/i.test(this.#valueAt("usewindowsauthentication") ?? ""))
        this.#note(
          "It has a Windows login, which is not used. If the server needs a login, add user and password to smtp().",
        );
      if (/true/i.test(this.get("EnableSsl") ?? this.#valueAt("enablessl") ?? ""))
        this.#note("It is encrypted only if the server offers STARTTLS.");
      const host =
        this.#inComputedSettings(js`/SmtpServer=([^;]*)/i`) ??
        this.scope.setting("SmtpServer", this.#valueAt("smtpserver") ?? "", TEXT, this.element);
      this.element.passOver("UseWindowsAuthentication");
      return call("smtp", this.#url("smtp", [host]));
    });
  }

  ftp(): Code {
    return this.#declared(["FTP"], "server", () => {
      const server = this.element.data.child("FtpConnection") ?? this.element.data;
      const { host, port } = ftpAddressOf(this.element.data, this.saved);
      const part = (property: string, saved: string) => this.scope.setting(property, saved, TEXT, this.element);
      const computed = this.#expressionFor("ConnectionString");
      const address = [part("ServerName", host), ":", part("ServerPort", port)];
      const user = part("ServerUserName", server.get("ServerUserName") || "anonymous");
      const isFixed = address.every((each) => typeof each === "string");
      const place = computed ?? (isFixed ? undefined : template("text", address as (string | Code)[]));
      const password = this.#expressionFor("ServerPassword") ?? this.#ftpPassword(user === "anonymous", place);
      return call("ftp", this.#url("ftp", computed ? [computed] : address), { user, password });
    });
  }

  /** Its connection string without the password. The report gets a note of what its login needs. */
  #savedForDatabase(): string {
    const { name, saved } = this;
    const provider = this.#valueAt("provider") ?? /^ADO\.NET:([^,]*)/.exec(this.element.get("CreationName") ?? "")?.[1];
    const isForeign = provider !== undefined && !KNOWN_PROVIDERS.test(provider);
    const isWindowsLogin = /^(sspi|true|yes)$/i.test(this.#valueAt("integrated security", "trusted_connection") ?? "");
    if (isForeign)
      this.#note(
        `Its provider, ${provider}, is not one of rowfuse's. Give --connection "${name}=URL", or an ODBC connection string.`,
      );
    else if (isWindowsLogin && this.kind !== "ODBC")
      this.#note(
        `It has a Windows login, which Node cannot take from its own account. Set the parameters "${name}.user" (DOMAIN\\name) and "${name}.password", or give --connection. The server's certificate is checked, unless TrustServerCertificate=true.`,
      );
    else if (this.#valueAt("user id", "uid"))
      this.#note(`Its password is not in the code. Set the parameter "${name}.password".`);
    const isUrl = /^\w+:/.test(saved);
    if (isUrl) return saved;
    const kept = settingsOf(withoutPassword(saved)).filter(
      ({ key, value }) => !(key === "application name" && value.startsWith("SSIS-")),
    );
    const named = isForeign && !this.#valueAt("provider") ? [`Provider=${provider}`] : [];
    return [...named, ...kept.map(({ text }) => text)].join(";");
  }

  /**
   * `NAME.password` reaches every connection of that name, in child packages too. So a run never puts a saved password
   * there, and in an import each has a parameter of its own where those differ.
   */
  #databasePassword(): Code | undefined {
    const { unit } = this.scope;
    const { assigned } = this.element;
    const password = this.#password("Password");
    if (!password) return undefined;
    const loginOf = ({ data }: Xml) => `${data.get("ConnectionString")}\n${savedPassword(data, "Password")}`;
    const { connections, roots, isForRun } = unit.project;
    const isContested =
      isForRun ||
      [...connections, ...roots.flatMap((root) => root.all("ConnectionManager"))].some(
        (other) => other.name === this.element.name && loginOf(other) !== loginOf(this.element),
      );
    const parameter = this.#passwordParameter(password, isContested);
    if (parameter === `${this.name}.password`) {
      unit.project.secrets.set(parameter, password);
      return undefined;
    }
    const place =
      this.#expressionFor("ServerName") ??
      (assigned.has("ServerName") ? undefined : this.#expressionFor("ConnectionString"));
    if (!isForRun || place === undefined || assigned.has("Password")) return unit.secret(parameter, password, TEXT, "");
    return this.#guarded(parameter, password, place);
  }

  /** @param place Set if expressions say where it leads. */
  #ftpPassword(isOptional: boolean, place: Code | undefined): Code {
    const { unit } = this.scope;
    const saved = this.#password("ServerPassword");
    const parameter = this.#passwordParameter(saved ?? "");
    const isGuarded = unit.project.isForRun && saved && place && !this.element.assigned.has("ServerPassword");
    if (saved === undefined || isGuarded) unit.project.unsaved.add(parameter);
    return isGuarded
      ? this.#guarded(parameter, saved, place)
      : unit.secret(parameter, saved, TEXT, isOptional ? "" : undefined);
  }

  /** The parameter's value, or else the saved password if the run finds that it leads to the saved server. */
  #guarded(parameter: string, password: string, place: Code): Code {
    const { unit } = this.scope;
    const own = unit.parameterName(`${unit.module.name} ${this.name}.password as saved`);
    unit.project.passwordOwners.set(own, this.element);
    const [saved, given] = [unit.secret(own, password, TEXT, ""), unit.secret(parameter, undefined, TEXT, "")];
    return onlyFor(serverOf(this.element), { place, saved, given });
  }

  #passwordParameter(password: string, isContested = false): string {
    const { unit } = this.scope;
    const wanted = `${this.name}.password`;
    const parameter = unit.secretName(
      wanted,
      password,
      isContested || (password !== "" && unit.project.unsaved.has(wanted)),
    );
    if (parameter !== wanted) unit.project.passwordOwners.set(parameter, this.element);
    return parameter;
  }

  #password(property: string): string | undefined {
    this.element.passOver(property);
    const { password, isLeftBehind } = passwordOf(this.element, property);
    if (isLeftBehind)
      this.scope.unit.findings.warn(
        `connection ${this.name}`,
        `Its saved password is for another server, and is not used. Set the parameter "${this.name}.password".`,
      );
    return password;
  }

  /** One setting of its connection string, by any of its keys. */
  #valueAt(...keys: readonly string[]): string | undefined {
    return settingsOf(this.saved).find(({ key }) => keys.includes(key))?.value;
  }

  #note(message: string): void {
    this.scope.unit.findings.note(`connection ${this.name}`, message);
  }

  #url(scheme: string, address: readonly Value[]): Value {
    return address.every((part) => typeof part === "string")
      ? this.scope.unit.parameter(this.name, `${scheme}://${address.join("")}`)
      : template("text", [`${scheme}://`, ...(address as (string | Code)[])]);
  }

  /** One setting of a connection string that an expression makes. */
  #inComputedSettings(pattern: Code): Code | undefined {
    const settings = this.#expressionFor("ConnectionString");
    const picks = js`({ settings }) => ${pattern}.exec(settings)?.[1] ?? ""`;
    return settings && call("computed", typeCode(TEXT), { settings }, picks);
  }

  #expressionFor(property: string): Code | undefined {
    return this.scope.expressionFor(property, TEXT, this.element);
  }

  #declared(kinds: readonly string[], noun: string, make: () => Code): Code {
    const { module, project } = this.scope.unit;
    if (this.kind === "" && (noun === "database" || noun === "path"))
      this.#note(`No .conmgr file beside the package has it. Give --connection "${this.name}=...".`);
    else if (!kinds.includes(this.kind))
      unmapped(
        this.kind === ""
          ? `The connection ${this.name} is missing. Put its .conmgr file beside the package.`
          : `Its connection, ${this.name}, is of the kind ${this.kind}.`,
      );
    let declared = project.declaredConnections.get(this.element);
    if (declared === undefined) {
      const value = make();
      refuseUnreadChanges(this.element, `The connection ${this.name}`);
      declared = { noun, code: module.define("connections", this.name, noun, value) };
      project.declaredConnections.set(this.element, declared);
    }
    if (declared.noun !== noun) unmapped(`The connection ${this.name} is used as a ${declared.noun} and as a ${noun}.`);
    return this.#user.unit.module.import(module, declared.code);
  }
}
