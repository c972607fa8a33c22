// The parts of mssql and of tedious, its wire driver, that are used. They are the same in tedious 19 and 20.
import type { EventEmitter } from "node:events";
import { createRequire } from "node:module";
import { loadPeer } from "../../execution/load-peer.js";

interface Collation {
  readonly codepage?: string;
  /** The true code page, where the exact reader has the driver leave text as bytes. */
  readonly encoding?: string;
}

export interface ColumnMetadata {
  readonly colName: string;
  readonly type: { readonly name: string };
  readonly userType: number;
  readonly flags: number;
  readonly dataLength?: number;
  readonly precision?: number;
  readonly scale?: number;
  readonly udtInfo?: { readonly typeName: string };
  collation?: Collation;
}

interface Request extends EventEmitter {
  addParameter(name: string, type: object, value: unknown, options: { output: boolean }): void;
  pause(): void;
  resume(): void;
}

interface BulkLoad {
  addColumn(name: string, type: object, options: { nullable: boolean }): void;
  getBulkInsertSql(): string;
}

type Callback = (error: Error | null | undefined) => void;

export interface TediousConnection extends EventEmitter {
  readonly closed: boolean;
  readonly hasError?: boolean;
  readonly config: { readonly options: Record<string, unknown> };
  readonly databaseCollation?: { toBuffer(): Buffer };
  performTlsNegotiation(prelogin: { encryptionString: string }, signal: AbortSignal): Promise<void>;
  createTokenStreamParser(message: unknown, handler: unknown): EventEmitter & { pause(): void };
  execSql(request: Request): void;
  execSqlBatch(request: Request): void;
  newBulkLoad(table: string, options: object, callback: Callback): BulkLoad;
  execBulkLoad(load: BulkLoad, rows: AsyncIterable<unknown[]>): void;
  close(): void;
}

export interface Pool extends EventEmitter {
  connect(): Promise<unknown>;
  acquire(requester: object): Promise<TediousConnection>;
  release(connection: TediousConnection): void;
  close(): Promise<void>;
}

interface Read<Value> {
  value: Value;
  readonly offset: number;
}

export interface Tedious {
  readonly ConnectionPool: new (config: object) => Pool;
  readonly Request: new (text: string, callback: Callback) => Request;
  readonly values: {
    readValue(buffer: Buffer, offset: number, metadata: ColumnMetadata, options: object): Read<unknown>;
  };
  readonly metadata: {
    readMetadata(buffer: Buffer, offset: number, options: object): Read<ColumnMetadata>;
    readCollation(buffer: Buffer, offset: number): Read<Collation>;
  };
  readonly iconv: {
    encode(text: string, encoding: string): Buffer;
    decode(bytes: Buffer, encoding: string, options: { stripBOM: boolean }): string;
  };
}

/** Each is the very copy that mssql uses. */
export async function loadTedious(): Promise<Tedious> {
  const { ConnectionPool } = await loadPeer<Pick<Tedious, "ConnectionPool">>("mssql", "SQL Server");
  // A CommonJS bundle has no import.meta.url.
  const fromMssql = createRequire(createRequire(import.meta.url ?? __filename).resolve("mssql"));
  const fromTedious = createRequire(fromMssql.resolve("tedious"));
  return {
    ConnectionPool,
    Request: fromMssql("tedious").Request,
    values: fromTedious("./value-parser"),
    metadata: fromTedious("./metadata-parser"),
    iconv: fromTedious("iconv-lite"),
  };
}
