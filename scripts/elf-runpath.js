// Adds a library search path to a 64-bit little-endian ELF executable, in place, so that the build needs no patchelf.

const PT_LOAD = 1;
const PT_DYNAMIC = 2;
const DT_STRTAB = 5n;
const DT_STRSZ = 10n;
const DT_DEBUG = 21n;
const DT_RUNPATH = 29n;
const DYNAMIC_ENTRY_BYTES = 16;

/**
 * GCC's start-up code references this weak symbol, which only libitm defines. It stays unresolved under any other name,
 * so its entry in the string table is free for the path.
 */
const UNUSED_SYMBOL = '_ITM_deregisterTMCloneTable';

function listSegments(bytes) {
  const readNumber = (offset) => Number(bytes.readBigUInt64LE(offset));
  return Array.from({ length: bytes.readUInt16LE(0x38) }, (_, index) => {
    const header = readNumber(0x20) + index * bytes.readUInt16LE(0x36);
    return {
      type: bytes.readUInt32LE(header),
      offset: readNumber(header + 8),
      address: readNumber(header + 16),
      size: readNumber(header + 32),
    };
  });
}

/** Modifies `bytes`. The DT_RUNPATH entry replaces DT_DEBUG, which only debuggers read. */
export function addRunPath(bytes, runPath) {
  if (bytes.toString('latin1', 0, 6) !== '\x7fELF\x02\x01') throw new Error('expected a 64-bit little-endian ELF file');
  if (runPath.length > UNUSED_SYMBOL.length) throw new RangeError(`runPath exceeds ${UNUSED_SYMBOL.length} characters`);
  const segments = listSegments(bytes);
  const dynamic = segments.find(({ type }) => type === PT_DYNAMIC);
  const findEntry = (tag) => {
    for (let entry = dynamic.offset; entry < dynamic.offset + dynamic.size; entry += DYNAMIC_ENTRY_BYTES)
      if (bytes.readBigUInt64LE(entry) === tag) return entry;
    throw new Error(`the dynamic section has no entry with tag ${tag}`);
  };
  const [tableAddress, tableSize] = [DT_STRTAB, DT_STRSZ].map((tag) =>
    Number(bytes.readBigUInt64LE(findEntry(tag) + 8)),
  );
  const segment = segments.find(
    ({ type, address, size }) => type === PT_LOAD && address <= tableAddress && tableAddress < address + size,
  );
  const strings = bytes.subarray(segment.offset + tableAddress - segment.address).subarray(0, tableSize);
  const stringOffset = strings.indexOf(`\0${UNUSED_SYMBOL}\0`) + 1;
  if (stringOffset === 0) throw new Error(`the dynamic string table has no ${UNUSED_SYMBOL}`);
  const entry = findEntry(DT_DEBUG);
  strings.write(`${runPath}\0`, stringOffset);
  bytes.writeBigUInt64LE(DT_RUNPATH, entry);
  bytes.writeBigUInt64LE(BigInt(stringOffset), entry + 8);
}
