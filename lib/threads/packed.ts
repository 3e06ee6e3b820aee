/** Several contents in one buffer of their own, which can pass to another thread without a copy. */
export interface Packed {
  bytes: ArrayBuffer;
  lengths: number[];
}

export function pack(contents: Buffer[][]): Packed {
  const lengths = contents.map((parts) => parts.reduce((sum, part) => sum + part.length, 0));
  const whole = Buffer.allocUnsafeSlow(lengths.reduce((sum, length) => sum + length, 0));
  let at = 0;
  for (const part of contents.flat()) at += part.copy(whole, at);
  return { bytes: whole.buffer, lengths };
}

export function unpack({ bytes, lengths }: Packed): Buffer[] {
  let end = 0;
  return lengths.map((length) => Buffer.from(bytes, (end += length) - length, length));
}
