// The WebAssembly kernels, in AssemblyScript. ../kernels.ts declares the same list for TypeScript.
// Every address is an offset into the one shared heap, and the kernels keep no state of their own.
export { compareBytes, copyBytes, isAscii, moveBytes, sameBytes } from "./bytes";
export { checkText, checkUuids } from "./cells";
export {
  checkDates,
  checkTimes,
  checkTimestamps,
  passDates,
  writeDate,
  writeOffset,
  writeTime,
  writeTimestamp,
} from "./dates";
export { scanFixed } from "./fixed";
export { checkFloats, writeShortFloat } from "./floats";
export { frameLines, frameRows } from "./frame";
export { invertKey, keyOfFloat, keyOfInteger, keyOfText } from "./keys";
export { checkBooleans, checkNumbers, passShortNumbers, writeBoolean, writeNumber } from "./numbers";
export { markSpecials, scanRows } from "./scan";
export { addUpSizes, gatherRecords, keyIsBefore, listRecords, placeAfter, sizeOfRecords, sortRecords } from "./sort";
export { countAtPositions, findRecord, findRecords, insertRecord, insertRecords, rehash, seekRecord } from "./table";
export { copyLower, copyUpper, hasBytes } from "./text";
export * from "./vectors";
export { widen } from "./widen";
export { copyCells, writeCells, writeHex, writeText } from "./write";
