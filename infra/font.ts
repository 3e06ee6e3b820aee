/** The browser's package has only Open Sans, and draws nothing for a character that it lacks. UnifontEX has nearly all. */
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';

const WOFF = { head: 44, entry: 20 };
const TRUE_TYPE = { head: 12, entry: 16 };

/** The font is published only as WOFF, which the browser takes from pages but not from the system. */
function toTrueType(woff: Buffer): Buffer {
  const count = woff.readUInt16BE(12);
  const font = Buffer.alloc(woff.readUInt32BE(16));
  const power = Math.floor(Math.log2(count));
  woff.copy(font, 0, 4, 8);
  for (const [at, value] of [count, 16 * 2 ** power, power, 16 * (count - 2 ** power)].entries())
    font.writeUInt16BE(value, 4 + 2 * at);

  let end = TRUE_TYPE.head + count * TRUE_TYPE.entry;
  for (let table = 0; table < count; table++) {
    const field = (at: number): number => woff.readUInt32BE(WOFF.head + table * WOFF.entry + 4 * at);
    const [tag, offset, packedLength, length, checksum] = [field(0), field(1), field(2), field(3), field(4)];
    const packed = woff.subarray(offset, offset + packedLength);
    (packedLength < length ? inflateSync(packed) : packed).copy(font, end);
    for (const [at, value] of [tag, checksum, end, length].entries())
      font.writeUInt32BE(value, TRUE_TYPE.head + table * TRUE_TYPE.entry + 4 * at);
    end += 4 * Math.ceil(length / 4);
  }
  return font;
}

/** Lambda puts a layer's `fonts` at /opt/fonts, where the browser looks. */
export function addFallbackFont(layer: string): void {
  const { resolve } = createRequire(import.meta.url);
  const woff = readFileSync(resolve('@fontsource/unifontex/files/unifontex-latin-400-normal.woff'));
  mkdirSync(join(layer, 'fonts'));
  writeFileSync(join(layer, 'fonts/unifontex.ttf'), toTrueType(woff));
  cpSync(resolve('@fontsource/unifontex/LICENSE'), join(layer, 'fonts/LICENSE'));
}
