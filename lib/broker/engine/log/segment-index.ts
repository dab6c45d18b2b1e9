import { crc32c } from '@node-rs/crc32';

/** A place between two batches. */
export interface Boundary {
  /** The offset of the batch that starts here. */
  offset: number;
  position: number;
  /** The latest time in the segment before this place. */
  maxTimestampMs: number;
}

/** Three doubles and their CRC-32C. */
export const BOUNDARY_BYTES = 28;
const CRC_AT = 24;

export function encodeBoundaries(boundaries: readonly Boundary[]): Buffer {
  const bytes = Buffer.allocUnsafe(boundaries.length * BOUNDARY_BYTES);
  boundaries.forEach(({ offset, position, maxTimestampMs }, index) => {
    const entry = bytes.subarray(index * BOUNDARY_BYTES);
    entry.writeDoubleBE(offset, 0);
    entry.writeDoubleBE(position, 8);
    entry.writeDoubleBE(maxTimestampMs, 16);
    entry.writeUInt32BE(crc32c(entry.subarray(0, CRC_AT)), CRC_AT);
  });
  return bytes;
}

/** An index is never flushed, so it is believed only as far as it checks out and fits its segment. */
export function decodeBoundaries(bytes: Buffer, segmentBytes: number): Boundary[] {
  const boundaries: Boundary[] = [];
  for (let at = 0; at + BOUNDARY_BYTES <= bytes.length; at += BOUNDARY_BYTES) {
    const position = bytes.readDoubleBE(at + 8);
    if (bytes.readUInt32BE(at + CRC_AT) !== crc32c(bytes.subarray(at, at + CRC_AT))) break;
    if (position > segmentBytes) break;
    boundaries.push({
      offset: bytes.readDoubleBE(at),
      position,
      maxTimestampMs: bytes.readDoubleBE(at + 16),
    });
  }
  return boundaries;
}
