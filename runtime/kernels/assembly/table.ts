// An open-addressing hash table of keyed records.
import { compareBytes, copyBytes, firstLanes, sameBytes } from "./bytes";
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

/** Two words are mixed side by side, as most keys have no more. */
function mixTwo(hash: u64, first: u64, second: u64): u64 {
  return mix(mix(hash, first), second * OTHER_MULTIPLIER);
}

/** Reads a key as `sameBytes` does, and like it enters no loop for one of up to 32 bytes. */
export function hashOf(start: i32, end: i32): i32 {
  const length = end - start;
  let hash = u64(length) << 56;
  if (length <= SHORT_KEY) {
    const key = firstLanes(v128.load(start), length);
    return i32(mixTwo(hash, i64x2.extract_lane(key, 0), i64x2.extract_lane(key, 1)));
  }
  const last = end - 16;
  hash = mixTwo(hash, load<u64>(start, 8), load<u64>(start));
  if (length > 32) {
    for (let at = start + 16; at < last; at += 16) hash = mixTwo(hash, load<u64>(at, 8), load<u64>(at));
  }
  return i32(mixTwo(hash, load<u64>(last, 8), load<u64>(last)));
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
  return load<i32>(inline.always(slotOf(table, inline.always(hashOf(start, end)), start, end)), 4);
}

/**
 * Finds the records for a list of keys, each a start and an end. `found` needs room for a word and a batch of hashes
 * after it.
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

/** No loop but the last has a branch that waits for a load, so the processor fetches many slots and records at once. */
function findSome(table: i32, keys: i32, found: i32, foundEnd: i32, spare: i32): void {
  const slots = load<i32>(table, TABLE_SLOTS);
  const mask = load<i32>(table, TABLE_MASK);
  const keyOffset = load<i32>(table, TABLE_KEY_OFFSET);
  // The hashes go after the results, where they stay for the last loop.
  const hashes = spare + 4 - found;
  for (let key = keys, result = found; result < foundEnd; key += 8, result += 4) {
    const span = load<u64>(key);
    store<i32>(result + hashes, inline.always(hashOf(i32(span), i32(span >> 32))));
  }
  let touched = 0;
  for (let result = found; result < foundEnd; result += 4) {
    touched ^= load<i32>(slots + (load<i32>(result + hashes) & mask) * TABLE_SLOT_SIZE);
  }
  for (let result = found; result < foundEnd; result += 4) {
    const hash = load<i32>(result + hashes);
    const atHome = recordIn(slots, hash & mask, hash);
    store<i32>(result, atHome | (recordIn(slots, (hash + 1) & mask, hash) & -i32(atHome === 0)));
  }
  for (let result = found; result < foundEnd; result += 4) {
    const record = load<i32>(result);
    touched ^= load<i32>(record) ^ load<i32>(record + (keyOffset >> 1)) ^ load<i32>(record + keyOffset, 24);
  }
  // A store keeps the loads from being optimised away.
  store<i32>(spare, touched);
  for (let key = keys, result = found; result < foundEnd; key += 8, result += 4) {
    // Nearly always the record in the key's own slot, or the next, is the one.
    const span = load<u64>(key);
    if (inline.always(hasKey(load<i32>(result), keyOffset, i32(span), i32(span >> 32)))) continue;
    store<i32>(result, load<i32>(slotOf(table, load<i32>(result + hashes), i32(span), i32(span >> 32)), 4));
  }
}

/** The record in a slot if the slot has this hash, or else 0. */
function recordIn(slots: i32, index: i32, hash: i32): i32 {
  const slot = load<u64>(slots + index * TABLE_SLOT_SIZE);
  return i32(slot >> 32) & -i32(i32(slot) === hash);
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
