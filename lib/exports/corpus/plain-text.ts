/** Markdown without its marks and addresses. */

const MARKUP =
  /^(?:\s*(?:>|[-*+] |#{1,6} ))+|^[\s|:-]+$|\\$|(?<!\\)!?\[(?=(?:\\.|[^\]\\]){0,1000}\]\()|\]\((?:[^()\s]|\([^()\s]*\)){0,2100}\)|<\/?(?:sup|sub|br)>/g;
const SIGNS = /(`+)(.{1,1000}?)\1|\\(\p{P}|\p{S})|\[\^[^\s\]]{1,100}\]:?|\*+|~~|(\|)/gu;

const withoutMarkup = (line: string): string =>
  line
    .replace(MARKUP, '')
    .replace(SIGNS, (_, _ticks, code?: string, escaped?: string, bar?: string) => code ?? escaped ?? (bar ? ' ' : ''));

/** The lines that have text. Code stays as it is. */
export function plainLinesOf(markdown: string): string[] {
  const lines: string[] = [];
  let fence = '';
  for (const line of markdown.split('\n')) {
    const mark = /^[\s>]*(`{3,}|~{3,})/.exec(line)?.[1];
    if (mark && (!fence || mark.startsWith(fence))) fence = fence ? '' : mark;
    else if (line) lines.push(fence ? line : withoutMarkup(line).trim());
  }
  return lines.filter((line) => line.trim());
}
