import type { VectorKernels } from "./vector-kernels.js";

/** An offset into the shared heap. */
export type Address = number;

/** Booleans cross into WebAssembly as numbers. */
export type Flag = 0 | 1;

type Column = [first: Address, end: Address, rowSize: number, offset: number, nullable: Flag];

/** The functions of assembly/, which documents them. A function that writes returns the end of what it wrote. */
export interface Kernels extends VectorKernels {
  compareBytes(left: Address, leftEnd: Address, right: Address, rightEnd: Address): number;
  sameBytes(left: Address, right: Address, length: number): Flag;
  isAscii(start: Address, end: Address): Flag;
  copyBytes(to: Address, start: Address, end: Address): Address;
  copyUpper(to: Address, start: Address, end: Address): Address;
  copyLower(to: Address, start: Address, end: Address): Address;
  hasBytes(start: Address, end: Address, part: Address, partEnd: Address): Flag;
  moveBytes(to: Address, start: Address, end: Address): void;

  frameRows(start: Address, end: Address, delimiter: number, lineCountAt: Address): Address;
  frameLines(start: Address, end: Address, lineCountAt: Address): Address;
  markSpecials(marks: Address, start: Address, end: Address, delimiter: number): void;
  scanRows(
    cursor: Address,
    firstRow: Address,
    rowsEnd: Address,
    rowSize: number,
    cellOffsets: Address,
    fieldCount: number,
    delimiter: number,
    maxRowSize: number,
    initialFlags: number,
  ): Address;
  scanFixed(
    cursor: Address,
    firstRow: Address,
    rowsEnd: Address,
    rowSize: number,
    fields: Address,
    fieldCount: number,
    rowWidth: number,
    filler: number,
    maxRowSize: number,
    takesWide: Flag,
  ): Address;
  widen(to: Address, start: Address, end: Address, table: Address): Address;

  checkText(...args: [...Column, maxLength: number]): Address;
  checkUuids(...args: [...Column, spareBase: number]): Address;
  checkBooleans(...args: [...Column, spareBase: number]): Address;
  checkNumbers(
    ...args: [...Column, spareBase: number, scale: number, least: bigint, most: bigint, wide: Flag]
  ): Address;
  passShortNumbers(
    first: Address,
    end: Address,
    rowSize: number,
    offset: number,
    scale: number,
    longest: number,
  ): Address;
  checkFloats(...args: Column): Address;
  checkDates(...args: Column): Address;
  passDates(first: Address, end: Address, rowSize: number, offset: number): Address;
  checkTimes(...args: Column): Address;
  checkTimestamps(...args: [...Column, spareBase: number, hasOffset: Flag]): Address;

  writeBoolean(to: Address, value: number): Address;
  writeNumber(to: Address, units: number, scale: number): Address;
  writeShortFloat(to: Address, value: number): Address;
  writeDate(to: Address, epochDay: number): Address;
  writeTime(to: Address, ticks: number): Address;
  writeTimestamp(to: Address, epochDay: number, ticks: number): Address;
  writeOffset(to: Address, minutes: number): Address;
  writeHex(to: Address, start: Address, end: Address): Address;
  writeText(to: Address, start: Address, end: Address, delimiter: number): Address;
  writeCells(to: Address, first: Address, last: Address, delimiter: number): Address;
  copyCells(to: Address, row: Address, first: number, last: number, delimiter: number): Address;

  keyOfInteger(to: Address, integer: number): Address;
  keyOfFloat(to: Address, value: number): Address;
  keyOfText(to: Address, start: Address, end: Address): Address;
  invertKey(start: Address, end: Address): void;

  findRecord(table: Address, start: Address, end: Address): Address;
  findRecords(table: Address, keys: Address, count: number, found: Address): void;
  insertRecord(table: Address, record: Address): Address;
  insertRecords(table: Address, list: Address, count: number, earlier: Address, copies: Address): Address;
  seekRecord(first: Address, recordsEnd: Address, keyOffset: number, start: Address, end: Address): Address;
  countAtPositions(start: Address, end: Address): void;
  rehash(table: Address, oldSlots: Address, oldEnd: Address): void;

  listRecords(list: Address, start: Address, end: Address): Address;
  sortRecords(list: Address, count: number, keyOffset: number, work: Address): void;
  sizeOfRecords(list: Address, listEnd: Address): number;
  addUpSizes(list: Address, listEnd: Address): void;
  gatherRecords(to: Address, list: Address, listEnd: Address, firstPosition: number): Address;
  keyIsBefore(left: Address, right: Address, keyOffset: number): Flag;
  placeAfter(list: Address, listEnd: Address, bound: Address, keyOffset: number): Address;
}
