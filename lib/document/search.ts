/** `bytes.includes(word)`, for what runs for every page. That stops at each byte like the word's first, so this starts at a rare one. */
export function includesWord(bytes: Buffer, word: string, rareLetter: string): boolean {
  const offset = word.indexOf(rareLetter);
  const rest = Buffer.from(word.slice(offset));
  for (let at = bytes.indexOf(rest, offset); at >= 0; at = bytes.indexOf(rest, at + 1))
    if (bytes.toString('latin1', at - offset, at) === word.slice(0, offset)) return true;
  return false;
}
