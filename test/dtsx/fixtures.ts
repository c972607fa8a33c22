// Packages that are both run and type-checked, and that the mutations start from.
import { element, idOf } from "./builder.js";
import {
  assign,
  bulkInsert,
  database,
  dataFlow,
  eachFile,
  eachIn,
  eachItem,
  eachNode,
  eachRow,
  file,
  fileSystem,
  forEach,
  forLoop,
  ftp,
  log,
  mail,
  mailServer,
  program,
  script,
  sequence,
  sql,
} from "./parts.js";

const [ONE_ROW, ROWS] = [{ ResultType: "ResultSetType_SingleRow" }, { ResultType: "ResultSetType_Rowset" }];
const FAILURE = { Value: 1 };

export const STATEMENTS = {
  name: "Statements",
  connections: [
    database(),
    database("Managed", { kind: "ADO.NET:System.Data.SqlClient.SqlConnection, System.Data" }),
    database("Bridged", { kind: "ADO.NET:System.Data.Odbc.OdbcConnection, System.Data" }),
    file("Script", "C:\\Data\\refresh.sql"),
    file("Stock", "C:\\Data\\stock.txt"),
  ],
  variables: {
    Sku: "tea",
    Held: 0,
    Label: "",
    Units: 7,
    Low: null,
    Since: { value: "3/4/2020 5:06:07 PM", type: 7 },
    Text: { value: "", expression: `"INSERT log VALUES ('variable', '" + @[User::Sku] + "')"` },
  },
  annotations: { Package: "Counts the stock each night." },
  steps: [
    sql(
      "create",
      "CREATE TABLE [dbo].[stock] (sku varchar(9), held int)\nGO\nINSERT stock VALUES ('tea', 2)\ngo\nINSERT log VALUES ('why?', 'GO')",
    ),
    bulkInsert("bulk", {
      SourceConnectionName: idOf("Stock"),
      DestinationConnectionName: idOf("DW"),
      DestinationTableName: "[dw].[dbo].[stock]",
      FieldTerminator: "7c",
      RowTerminator: "0d0a",
      FirstRow: 2,
      CodePage: "ACP",
      BatchSize: 100,
      MaximumErrors: 0,
      LastRow: 0,
      DataFileType: "DTSBulkInsert_DataFileType_Char",
    }),
    sql("by position", "INSERT log VALUES (?, ?) -- ?", {
      bind: [
        [1, "User::Units"],
        [0, "User::Sku"],
      ],
      TimeOut: 30,
      BypassPrepare: false,
    }),
    sql("by name", "INSERT log VALUES ('@units ' + @sku, @Units + @units)", {
      on: "Managed",
      bind: [
        ["@units", "User::Units"],
        ["@sku", "User::Sku"],
      ],
    }),
    sql("bridged", "INSERT log VALUES ('bridged', ?)", { on: "Bridged", bind: [["@p1", "User::Sku"]] }),
    sql("one row", "SELECT sku AS Name, held FROM stock ORDER BY held DESC", {
      ...ONE_ROW,
      results: { name: "User::Sku", 1: "User::Label" },
    }),
    log("most", "User::Label"),
    sql("from variable", "User::Text", { SqlStmtSourceType: "Variable" }),
    sql("from file", "Script", { SqlStmtSourceType: "FileConnection", bind: [[0, "User::Units"]] }),
    sql(
      "from expression",
      "DELETE FROM log",
      {},
      { expressions: { SqlStatementSource: `"INSERT log VALUES ('year', " + (DT_WSTR,4)YEAR(@Since) + ")"` } },
    ),
    sql("all rows", "SELECT sku, 'unused' AS other, held FROM stock ORDER BY sku", {
      ...ROWS,
      results: { 0: "User::Low" },
    }),
    forEach("each row", eachRow("User::Low"), { "User::Held": 2, "User::Sku": 0 }, [
      sql("row", "INSERT log VALUES (?, ?)", {
        bind: [
          [0, "User::Sku"],
          [1, "User::Held"],
        ],
      }),
    ]),
  ],
};

export const LOOPS = {
  name: "Loops",
  connections: [database()],
  variables: {
    I: 9,
    Sum: 0,
    Text: "outer",
    Folder: "C:\\Data\\in",
    Size: 0,
    List: null,
    Twice: { value: 0, expression: "@[User::I] * 2" },
    Document: `<a><b id="1">x</b><c><b id="2">y</b></c></a>`,
  },
  steps: [
    forLoop("count", ["@I = 1", "@I <= 3", "@I = @I + 1"], {
      tasks: [assign("add", "@[User::Sum] = @[User::Sum] + @Twice")],
    }),
    forLoop("never", [undefined, "@I < 0"], { tasks: [log("in never")] }),
    log("sum", "User::Sum"),
    log("after", "User::I"),
    forEach(
      "items",
      eachItem([
        ["a", 1],
        ["b", 2],
      ]),
      { "User::Text": 0, "User::Size": 1 },
      [
        sequence("inner", {
          variables: { Sum: 100 },
          steps: [assign("keep", "@Sum = @Sum + @Size"), log("inner sum", "User::Sum")],
        }),
      ],
    ),
    log("outer sum", "User::Sum"),
    log("last item", "User::Text"),
    forEach(
      "paths",
      eachFile(
        { Folder: "C:\\Old", FileSpec: "*.csv", FileNameRetrievalType: 0, Recurse: 1 },
        { Directory: "@[User::Folder]" },
      ),
      { "User::Text": 0 },
      [log("path", "User::Text")],
    ),
    forEach(
      "names",
      eachFile({ Folder: "C:\\Data\\in\\", FileSpec: "*.*", FileNameRetrievalType: 1, Recurse: 0 }),
      { "User::Text": 0 },
      [log("name", "User::Text")],
    ),
    forEach(
      "stems",
      eachFile({ Folder: "C:\\Data\\in", FileSpec: "?.txt", FileNameRetrievalType: 2 }),
      { "User::Text": 0 },
      [log("stem", "User::Text")],
    ),
    forEach("nodes", eachNode("User::Document", "//b"), { "User::Text": 0 }, [log("node", "User::Text")]),
    forEach("ids", eachNode("User::Document", "/a/b/@id"), { "User::Size": 0 }, [log("id", "User::Size")]),
    forEach("none", eachNode("User::Document", "//z"), { "User::Text": 0 }, [log("no node")]),
    sql("list", "SELECT 'p' UNION ALL SELECT 'q'", { ...ROWS, results: { 0: "User::List" } }),
    forEach("listed", eachIn("User::List"), { "User::Text": 0 }, [log("listed item", "User::Text")]),
    log("package", "System::PackageName"),
    log("task", "System::TaskName"),
  ],
};

/** Each path is in a variable of the task's own. */
function onFiles(TaskOperationType, from, to?, settings = {}) {
  const paths = {
    TaskSourcePath: "User::From",
    TaskIsSourceVariable: true,
    TaskDestinationPath: to && "User::To",
    TaskIsDestinationVariable: to && true,
  };
  const variables = { From: `C:\\Data\\${from}`, To: `C:\\Data\\${to}` };
  const name = `${TaskOperationType} ${from.replace(/\W/g, " ")}`;
  return fileSystem(name, { TaskOperationType, TaskOperationName: name, ...paths, ...settings }, { variables });
}

export const OUTSIDE = {
  name: "Outside",
  connections: [
    database(),
    file("Report", "C:\\Data\\report.txt"),
    file("Copies", "C:\\Data\\copies"),
    mailServer("Mail", "mail.invalid"),
  ],
  variables: { Input: "quiet", Output: "", Problem: "", Body: "All done." },
  ForceExecutionResult: 0,
  steps: [
    onFiles("CreateDirectory", "copies"),
    fileSystem("copy", { TaskSourcePath: idOf("Report"), TaskDestinationPath: idOf("Copies") }),
    onFiles("CopyDirectory", "copies", "backup"),
    onFiles("RenameFile", "backup\\report.txt", "backup\\old.txt", { TaskOverwriteDestFile: true }),
    onFiles("MoveFile", "loose.txt", "copies"),
    onFiles("MoveDirectory", "copies", "moved"),
    onFiles("DeleteFile", "junk.txt"),
    onFiles("DeleteDirectoryContent", "scratch"),
    onFiles("DeleteDirectory", "gone"),
    onFiles("SetAttributes", "report.txt", undefined, { TaskFileAttributes: "ReadOnly" }),
    program("shout", {
      Executable: "tr",
      Arguments: "a-z A-Z",
      StandardInputVariable: "User::Input",
      StandardOutputVariable: "User::Output",
      WindowStyle: "Hidden",
    }),
    log("output", "User::Output"),
    program("three", {
      Executable: "sh",
      Arguments: '-c "touch here; exit 3"',
      WorkingDirectory: "C:\\Data\\scratch",
      SuccessValue: 3,
      TimeOut: 60,
    }),
    program("any", { Executable: "false", FailTaskIfReturnCodeIsNotSuccessValue: false, RequireFullFileName: false }),
    mail(
      "tell",
      {
        SMTPServer: idOf("Mail"),
        From: "etl@example.com",
        To: "a@example.com, b@example.com",
        CC: "c@example.com",
        Subject: "Saved",
        Priority: "High",
        MessageSourceType: "Variable",
        MessageSource: "User::Body",
      },
      { expressions: { Subject: '@[System::PackageName] + " says " + @Output' } },
      element("SendMailTask:Attachment", { "SendMailTask:FileName": "C:\\Data\\report.txt" }),
    ),
    mail("tell from file", {
      SMTPServer: idOf("Mail"),
      From: "etl@example.com",
      To: "d@example.com",
      MessageSourceType: "FileConnection",
      MessageSource: "Report",
      FileAttachments: "C:\\Data\\report.txt|C:\\Data\\moved\\loose.txt",
    }),
    program("broken", {
      Executable: "sh",
      Arguments: '-c "printf oops >&2; exit 1"',
      StandardErrorVariable: "User::Problem",
    }),
  ],
  tasks: [log("problem", "User::Problem")],
  links: [["broken", "problem", FAILURE]],
};

const onServer = (TaskOperationType, settings) =>
  ftp(TaskOperationType, {
    ConnectionName: idOf("Supplier"),
    TaskOperationType,
    TaskOperationName: "FTP Task",
    ...settings,
  });

/** What is only imported, as it needs a server or a person. */
export const UNRUN = {
  name: "Unrun",
  connections: [
    database(),
    file("Inbox", "C:\\Data\\in"),
    {
      name: "Supplier",
      kind: "FTP",
      tag: "FtpConnection",
      ServerName: "files.invalid",
      ServerPort: 2121,
      ServerUserName: "etl",
      Timeout: 60,
      Retries: 5,
    },
    mailServer("Mail", "old.invalid", { expressions: { ConnectionString: '"SmtpServer=" + @Host + ";"' } }),
  ],
  variables: {
    Status: 0,
    Batch: 0n,
    Host: "mail.invalid",
    Remote: "/out/*.csv",
    Ratio: { value: "0.5", type: 5 },
    Price: { value: "1.25", type: 14 },
    IsFull: true,
  },
  configurations: ["Status", "Batch", "Host", "Ratio", "Price", "IsFull"].map((name) => ({
    ObjectName: name,
    ConfigurationType: 2,
    ConfigurationString: `ETL ${name}`,
    ConfigurationVariable: `\\Package.Variables[User::${name}].Properties[Value]`,
  })),
  steps: [
    onServer("Receive", {
      TaskLocalPath: idOf("Inbox"),
      TaskRemotePath: "User::Remote",
      TaskIsRemotePathVariable: true,
      TaskOverwriteDest: true,
    }),
    onServer("Send", { TaskLocalPath: idOf("Inbox"), TaskRemotePath: "/in" }),
    onServer("DeleteRemote", { TaskRemotePath: "/out/done.csv" }),
    sql("open", "EXEC ? = dbo.OpenBatch ?, ? OUTPUT", {
      bind: [
        [0, "User::Status", "ReturnValue"],
        [1, "User::Host"],
        [2, "User::Batch", "Output"],
      ],
    }),
    assign("scale", "@Price = @IsFull ? @Price : (DT_DECIMAL,2)@Ratio"),
    script("Tidy up", "// Tidies\nDts.TaskResult = 0;", {
      ReadOnlyVariables: "User::Host,System::PackageName",
      ReadWriteVariables: "User::Status",
    }),
    mail("tell", { SMTPServer: idOf("Mail"), From: "etl@example.com", To: "a@example.com", MessageSource: "Done" }),
  ],
};

export const FLOW = {
  name: "Flow",
  connections: [database()],
  variables: { Suffix: "!" },
  steps: [
    dataFlow("copy", {
      query: "SELECT 'a' AS text",
      column: "marked",
      expression: "#{Columns[text]} + @[User::Suffix]",
      table: "[dbo].[copied]",
    }),
  ],
};
