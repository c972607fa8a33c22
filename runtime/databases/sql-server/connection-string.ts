// Reads a URL, or an ADO.NET or OLE DB connection string, into mssql's settings.
import { invalidConnection } from "../../values/invalid-connection.js";
import { addressOf, type ConnectionSettings, pairsOf } from "../connection-settings.js";

/** Each setting's names, without their spaces. */
const KEYWORDS = {
  server: ["server", "datasource", "address", "addr", "networkaddress"],
  database: ["database", "initialcatalog", "databasename"],
  user: ["userid", "uid", "user", "username"],
  password: ["password", "pwd"],
  domain: ["domain"],
  integrated: ["integratedsecurity", "trusted_connection"],
  authentication: ["authentication"],
  tenant: ["tenantid", "authorityid"],
  client: ["clientid"],
  encrypt: ["encrypt", "useencryptionfordata"],
  trust: ["trustservercertificate"],
  certificateName: ["hostnameincertificate"],
  instance: ["instancename"],
  application: ["applicationname", "app"],
  intent: ["applicationintent"],
  timeout: ["connecttimeout", "connectiontimeout", "timeout", "logintimeout"],
  multiSubnet: ["multisubnetfailover"],
  packetSize: ["packetsize"],
  language: ["currentlanguage", "language"],
  workstation: ["workstationid", "wsid"],
} as const;

/** What other drivers need to be told, and makes no difference here. */
const IGNORED =
  /^(provider|driver|persistsecurityinfo|autotranslate|pooling|(min|max)poolsize|(connection|loadbalance)(lifetime|timeout)|multipleactiveresultsets|mars_?connection|connectretry(count|interval)|(command|general)timeout|enlist|useprocedureforprepare|tagwithcolumncollationwhenpossible|datatypecompatibility|oledbservices|asynchronousprocessing|transparentnetworkipresolution|networklibrary)$/;

type Given = Partial<Record<keyof typeof KEYWORDS, string>>;

interface Login {
  readonly server: string;
  readonly port: number | undefined;
  readonly database: string | undefined;
  readonly authentication: { readonly type: string; readonly options: Readonly<Record<string, string | undefined>> };
  readonly options: Readonly<Record<string, unknown>>;
}

export function loginOf(settings: ConnectionSettings): Login & { readonly secrets: readonly string[] } {
  const given = givenIn(settings.connection);
  const [, host, instance = given.instance, port] =
    /^(?:tcp:)?([^\\,]+?)(?:\\([^,]+?))?\s*(?:,\s*(\d+))?$/i.exec(given.server ?? "") ?? [];
  if (host === undefined || /^(np|lpc):|^\(localdb\)/i.test(host)) {
    throw invalidConnection(
      "The connection string names no server that TCP can reach.",
      "Write Server=host, host,port or host\\instance.",
    );
  }
  const mode = given.encrypt?.toLowerCase();
  const options = {
    encrypt:
      mode === "strict" ? mode : mode === "mandatory" || (mode !== "optional" && isOn("Encrypt", mode ?? "true")),
    trustServerCertificate: isOn("TrustServerCertificate", given.trust),
    serverName: given.certificateName,
    instanceName: port === undefined ? instance : undefined,
    appName: given.application ?? "rowfuse",
    workstationId: given.workstation,
    language: given.language,
    readOnlyIntent: given.intent?.toLowerCase() === "readonly",
    multiSubnetFailover: isOn("MultiSubnetFailover", given.multiSubnet),
    connectTimeout: 1000 * (Number(given.timeout) || 30),
    packetSize: Number(given.packetSize) || 16_384,
  };
  return {
    server: [".", "(local)"].includes(host.toLowerCase()) ? "localhost" : host,
    port: port === undefined ? undefined : Number(port),
    database: given.database || undefined,
    authentication: authenticationOf(given, settings),
    options,
    secrets: [settings.connection, given.password, settings.password, settings.accessToken].flatMap(
      (secret) => secret ?? [],
    ),
  };
}

/** The pairs of a connection string that has these settings. */
export const keywordsOf = (given: Given): [string, string | undefined][] =>
  Object.entries(given).map(([setting, value]) => [KEYWORDS[setting as keyof Given][0], value]);

export function givenIn(text: string): Given {
  const given: Given = {};
  let mayBePassword = false;
  for (const [index, [keyword, value]] of (/^\s*\w+:\/\//.test(text) ? pairsOfUrl(text) : pairsOf(text)).entries()) {
    const bare = keyword.toLowerCase().replaceAll(" ", "");
    const setting = Object.entries(KEYWORDS).find(([, names]) =>
      (names as readonly string[]).includes(bare),
    )?.[0] as keyof Given;
    if (setting !== undefined) given[setting] = value;
    else if (!IGNORED.test(bare)) {
      const subject = mayBePassword
        ? `Part ${index + 1} of the connection string`
        : `The keyword ${JSON.stringify(keyword)}`;
      throw invalidConnection(
        `${subject} is not a setting that rowfuse has.`,
        "Remove it. Put a password that has a semicolon in quotes.",
      );
    }
    mayBePassword ||= setting === "password";
  }
  return given;
}

function pairsOfUrl(text: string): [string, string][] {
  const { host, port, database, user, password, query } = addressOf(text, ["mssql", "sqlserver"]);
  const parts = { server: port ? `${host},${port}` : host, database, user, password };
  return [...query, ...Object.entries(parts).filter(([, value]) => value !== "")];
}

function isOn(keyword: string, value = "false"): boolean {
  if (/^(true|yes|sspi|1|false|no|0)$/i.test(value)) return !/^(false|no|0)$/i.test(value);
  throw invalidConnection(`${keyword} must be true or false.`);
}

function authenticationOf(given: Given, settings: ConnectionSettings): Login["authentication"] {
  if (settings.accessToken !== undefined)
    return { type: "azure-active-directory-access-token", options: { token: settings.accessToken } };
  const { user = given.user, password = given.password } = settings;
  const { tenant: tenantId, client: clientId } = given;
  const need = (value: string | undefined, keyword: string) => {
    if (value !== undefined) return value;
    throw invalidConnection(`This kind of login needs ${keyword} in the connection string.`);
  };
  switch (given.authentication?.toLowerCase().replaceAll(" ", "") ?? "sqlpassword") {
    case "activedirectorydefault":
      return { type: "azure-active-directory-default", options: { clientId: clientId ?? user } };
    case "activedirectorymanagedidentity":
    case "activedirectorymsi":
      return { type: "azure-active-directory-msi-vm", options: { clientId: clientId ?? user } };
    case "activedirectoryserviceprincipal": {
      const options = {
        clientId: need(user, "User ID"),
        clientSecret: need(password, "Password"),
        tenantId: need(tenantId, "Tenant ID"),
      };
      return { type: "azure-active-directory-service-principal-secret", options };
    }
    case "activedirectorypassword": {
      const options = { userName: need(user, "User ID"), password, clientId: need(clientId, "Client ID"), tenantId };
      return { type: "azure-active-directory-password", options };
    }
    case "sqlpassword":
    case "ntlm":
      return passwordLogin(given, user, password);
    default:
      throw invalidConnection(
        "The connection string asks for a kind of Authentication that rowfuse does not have.",
        "Use Active Directory Default, Managed Identity, Service Principal or Password, or give an accessToken.",
      );
  }
}

function passwordLogin(given: Given, user: string | undefined, password: string | undefined): Login["authentication"] {
  const [userName, domain = given.domain] = user?.split("\\").reverse() ?? [];
  const isWindows = isOn("Integrated Security", given.integrated) || given.authentication?.toLowerCase() === "ntlm";
  if (domain !== undefined && userName !== undefined && password !== undefined)
    return { type: "ntlm", options: { domain, userName, password } };
  if (!isWindows && domain === undefined && userName !== undefined)
    return { type: "default", options: { userName, password } };
  if (!isWindows && domain === undefined)
    throw invalidConnection("The connection string names no user.", "Add User ID=name.");
  throw invalidConnection(
    "A Windows login needs a domain, a user and a password, as Node cannot use the account that it runs under.",
    'Give { user: "DOMAIN\\\\name", password: env("NAME") } as the second argument of sqlServer().',
  );
}
