/** The titles of files. */
import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { collapse } from '../document/visible-text.ts';

const LONGEST_TITLE = 150;
/** Programs fill the title with a file's name or a placeholder. */
const PLACEHOLDER =
  /^(?:untitled\b.*|microsoft \w+ - .*|(?:powerpoint[- ])?pr[eéä]sentation\d*(?: powerpoint)?|(?:word )?document\d*|slide 1|.*\.(?:docx?|odt|pdf|html?|dvi|tex|indd|qxd|rtf|pptx?|xlsx?))$/i;

export const isRealTitle = (title: string): boolean => title !== '' && !PLACEHOLDER.test(title);

export function firstLineOf(text: string): string {
  const line = collapse(/^.*\p{L}.*$/mu.exec(text.slice(0, 2000))?.[0] ?? '');
  return line.length <= LONGEST_TITLE ? line : '';
}

export const fileNameOf = (url: string): string => unescape(posix.basename(new URL(url).pathname));
