// An open-addressing hash table of keyed records.
import { compareBytes, copyBytes, firstMask, sameBytes, secondMask } from "./bytes";
import {
  RECORD_POSITION,
  RECORD_SIZE,
  RECORD_TEXT_ENDS,
  TABLE_KEY_OFFSET,
  TABLE_MASK,
  TABLE_SLOT_SIZE,
  TABLE_SLOTS,
} from "./layout";

const MULTIPLIER: u64 = 0x9e3779b97f4a7c15;
const OTHER_MULTIPLIER: u64 = 0xc2b2ae3d27d4eb4f;
/** Enough to overlap the waits for memory, and few enough that the pages which were touched stay mapped. */
const PROBES_AT_A_TIME = 48;
const SHORT_KEY = 16;

function mix(hash: u64, word: u64): u64 {
  const product = (hash ^ word) * MULTIPLIER;
  return product ^ (product >> 32);
}

/** The last two words of a key are mixed side by side, as most keys have no more. */
function finishHash(hash: u64, first: u64, second: u64): i32 {
  return i32(mix(mix(hash, first), second * OTHER_MULTIPLIER));
}

export function hashOf(start: i32, end: i32): i32 {
  let hash = u64(end - start) << 56;
  let at = start;
  for (; end - at > SHORT_KEY; at += 16) hash = mix(mix(hash, load<u64>(at)), load<u64>(at, 8));
  return finishHash(hash, load<u64>(at) & firstMask(end - at), load<u64>(at, 8) & secondMask(end - at));
}

/** False for record 0, whose key would end before it starts. */
function hasKey(record: i32, keyOffset: i32, start: i32, end: i32): bool {
  const length = end - start;
  return load<i32>(record, RECORD_TEXT_ENDS) - keyOffset === length && sameBytes(record + keyOffset, start, length);
}

/** The slot that holds this key, or the empty one where it belongs. */
function slotOf(table: i32, hash: i32, start: i32, end: i32): i32 {
  const slots = load<i32>(table, TABLE_SLOTS);
  const mask = load<i32>(table, TABLE_MASK);
  const keyOffset = load<i32>(table, TABLE_KEY_OFFSET);
  let index = hash & mask;
  while (true) {
    const slot = slots + index * TABLE_SLOT_SIZE;
    const record = load<i32>(slot, 4);
    if (record === 0) return slot;
    if (load<i32>(slot) === hash && hasKey(record, keyOffset, start, end)) return slot;
    index = (index + 1) & mask;
  }
}

/** The record with this key, or 0. */
export function findRecord(table: i32, start: i32, end: i32): i32 {
  if (end - start <= SHORT_KEY) return inline.always(findShort(table, start, end - start));
  return load<i32>(slotOf(table, hashOf(start, end), start, end), 4);
}

/** A short key is read once, into two words. */
function findShort(table: i32, start: i32, length: i32): i32 {
  const keyOffset = load<i32>(table, TABLE_KEY_OFFSET);
  const mask = load<i32>(table, TABLE_MASK);
  const slots = load<i32>(table, TABLE_SLOTS);
  const second = load<u64>(start, 8) & secondMask(length);
  const first = load<u64>(start) & firstMask(length);
  const hash = finishHash(u64(length) << 56, first, second);
  let index = hash & mask;
  while (true) {
    const slot = load<u64>(slots + index * TABLE_SLOT_SIZE);
    const record = i32(slot >> 32);
    if (record === 0) return 0;
    if (i32(slot) === hash && load<i32>(record, RECORD_TEXT_ENDS) - keyOffset === length) {
      const secondDiffers = (load<u64>(record + keyOffset, 8) & secondMask(length)) ^ second;
      if ((secondDiffers | ((load<u64>(record + keyOffset) & firstMask(length)) ^ first)) === 0) return record;
    }
    index = (index + 1) & mask;
  }
}

/**
 * Finds the records for a list of keys, each a start and an end. Two short loops only touch the slots and then the
 * records. Nothing in them waits for a load, so the processor fetches many at once. `found` needs room for a word and a
 * batch of hashes after it.
 */
export function findRecords(table: i32, keys: i32, count: i32, found: i32): void {
  for (let done = 0; done < count; done += PROBES_AT_A_TIME) {
    findSome(
      table,
      keys + 8 * done,
      found + 4 * done,
      found + 4 * min(count, done + PROBES_AT_A_TIME),
      found + 4 * count,
    );
  }
}

function findSome(table: i32, keys: i32, found: i32, foundEnd: i32, spare: i32): void {
  const slots = load<i32>(table, TABLE_SLOTS);
  const mask = load<i32>(table, TABLE_MASK);
  const keyOffset = load<i32>(table, TABLE_KEY_OFFSET);
  // The hashes go after the results, where they stay for the last loop.
  const hashes = spare + 4 - found;
  for (let key = keys, result = found; result < foundEnd; key += 8, result += 4) {
    store<i32>(result + hashes, hashOf(load<i32>(key), load<i32>(key, 4)));
  }
  let touched = 0;
  for (let result = found; result < foundEnd; result += 4) {
    touched ^= load<i32>(slots + (load<i32>(result + hashes) & mask) * TABLE_SLOT_SIZE);
  }
  for (let result = found; result < foundEnd; result += 4) {
    const hash = load<i32>(result + hashes);
    const home = slots + (hash & mask) * TABLE_SLOT_SIZE;
    const next = slots + ((hash + 1) & mask) * TABLE_SLOT_SIZE;
    const slot = select(home, next, load<i32>(home) === hash);
    store<i32>(result, select(load<i32>(slot, 4), 0, load<i32>(slot) === hash));
  }
  for (let result = found; result < foundEnd; result += 4) {
    const record = load<i32>(result);
    touched ^= load<i32>(record) ^ load<i32>(record + (keyOffset >> 1)) ^ load<i32>(record + keyOffset, 24);
  }
  // A store keeps the loads from being optimised away.
  store<i32>(spare, touched);
  for (let key = keys, result = found; result < foundEnd; key += 8, result += 4) {
    // Nearly always the record in the key's own slot, or the next, is the one.
    const start = load<i32>(key);
    const end = load<i32>(key, 4);
    if (hasKey(load<i32>(result), keyOffset, start, end)) continue;
    store<i32>(result, load<i32>(slotOf(table, load<i32>(result + hashes), start, end), 4));
  }
}

/** Adds a record and returns 0, or returns the record that already has its key. The table must have room. */
export function insertRecord(table: i32, record: i32): i32 {
  const start = record + load<i32>(table, TABLE_KEY_OFFSET);
  const end = record + load<i32>(record, RECORD_TEXT_ENDS);
  const hash = hashOf(start, end);
  const slot = slotOf(table, hash, start, end);
  const earlier = load<i32>(slot, 4);
  if (earlier === 0) {
    store<i32>(slot, hash);
    store<i32>(slot, record, 4);
  }
  return earlier;
}

/**
 * Like insertRecord for a list of records, whose results go to `earlier`. As in findRecords, the slots are touched first.
 * With a `copies` address, a new record is copied there, and the copy is what the table holds. Returns the end of those.
 */
export function insertRecords(table: i32, list: i32, count: i32, earlier: i32, copies: i32): i32 {
  const slots = load<i32>(table, TABLE_SLOTS);
  const mask = load<i32>(table, TABLE_MASK);
  const keyOffset = load<i32>(table, TABLE_KEY_OFFSET);
  const size = 4 * count;
  let touched = 0;
  for (let at = 0; at < size; at += 4) {
    const record = load<i32>(list + at);
    touched ^= load<i32>(record, RECORD_TEXT_ENDS) ^ load<i32>(record + keyOffset);
  }
  for (let at = 0; at < size; at += 4) {
    const record = load<i32>(list + at);
    store<i32>(earlier + at, hashOf(record + keyOffset, record + load<i32>(record, RECORD_TEXT_ENDS)));
  }
  for (let at = 0; at < size; at += 4) touched ^= load<i32>(slots + (load<i32>(earlier + at) & mask) * TABLE_SLOT_SIZE);
  store<i32>(earlier + size, touched);
  let copy = copies;
  for (let at = 0; at < size; at += 4) {
    const record = load<i32>(list + at);
    const hash = load<i32>(earlier + at);
    const slot = slotOf(table, hash, record + keyOffset, record + load<i32>(record, RECORD_TEXT_ENDS));
    store<i32>(earlier + at, load<i32>(slot, 4));
    if (load<i32>(slot, 4) !== 0) continue;
    store<i32>(slot, hash);
    store<i32>(slot, copy === 0 ? record : copy, 4);
    if (copy !== 0) copy = copyBytes(copy, record, record + load<i32>(record, RECORD_SIZE));
  }
  return copy;
}

/** Adds one to the count whose address each record has in place of its position. Alone in a loop, the waits for them overlap. */
export function countAtPositions(start: i32, end: i32): void {
  for (let record = start; record < end; record += load<i32>(record, RECORD_SIZE)) {
    const count = load<i32>(record, RECORD_POSITION);
    store<f64>(count, load<f64>(count) + 1);
  }
}

/** The first of some records in key order whose key is not less than this one, or their end. */
export function seekRecord(first: i32, recordsEnd: i32, keyOffset: i32, start: i32, end: i32): i32 {
  let record = first;
  for (; record < recordsEnd; record += load<i32>(record, RECORD_SIZE)) {
    if (compareBytes(record + keyOffset, record + load<i32>(record, RECORD_TEXT_ENDS), start, end) >= 0) break;
  }
  return record;
}

/** Moves the entries of a smaller array of slots into the table's own, which must be empty. */
export function rehash(table: i32, oldSlots: i32, oldEnd: i32): void {
  const slots = load<i32>(table, TABLE_SLOTS);
  const mask = load<i32>(table, TABLE_MASK);
  for (let old = oldSlots; old < oldEnd; old += TABLE_SLOT_SIZE) {
    if (load<i32>(old, 4) === 0) continue;
    let index = load<i32>(old) & mask;
    while (load<i32>(slots + index * TABLE_SLOT_SIZE, 4) !== 0) index = (index + 1) & mask;
    store<u64>(slots + index * TABLE_SLOT_SIZE, load<u64>(old));
  }
}
