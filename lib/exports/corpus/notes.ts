/** The footnotes of a page's Markdown, which chunks take with them. */

/** Each definition as it is written, by its label in lower case. */
export type Notes = ReadonlyMap<string, string>;

export interface WithoutNotes {
  body: string;
  notes: Notes;
  /** For each line of the body, its number in the whole page. */
  origins?: number[];
}

const DEFINITION = /^\[\^([^\s\]]{1,100})\]:/;
/** Escapes and code are matched so that a pattern such as `[^a]` in them is passed over. */
const MARK = /\\[^]|(?<!`)(`+)(?!`)[^]*?(?<!`)\1(?!`)|\[\^([^\s\]]{1,100})\]/g;
const BLOCK_START = /^(?:#|>|```|~~~|[-*+] |\d+[.)] |\[[^\]]+\]:)/;

function labelsIn(text: string): string[] {
  if (!text.includes('[^')) return [];
  const marks = text.replace(new RegExp(DEFINITION, 'gm'), '').matchAll(MARK);
  return [...marks].flatMap(([, , label]) => label?.toLowerCase() ?? []);
}

/** The notes that a text refers to, and those that they refer to. */
export function notesFor(text: string, notes: Notes): string[] {
  if (notes.size === 0) return [];
  const labels = new Set(labelsIn(text));
  for (const label of labels) for (const inner of labelsIn(notes.get(label) ?? '')) labels.add(inner);
  return [...labels].flatMap((label) => notes.get(label) ?? []);
}

function endOfNote(lines: string[], start: number): number {
  let end = start + 1;
  for (; end < lines.length; end++) {
    const line = lines[end]!;
    const continuesParagraph = lines[end - 1]!.trim() !== '' && !BLOCK_START.test(line);
    if (line.trim() && !/^(?: {4}|\t)/.test(line) && !continuesParagraph) break;
  }
  return end;
}

/** Takes out the definitions that the page refers to. `isCode` says whether a line is in a code block. */
export function takeNotes(markdown: string, isCode: (line: number) => boolean): WithoutNotes {
  const lines = markdown.split(/(?<=\n)/);
  const used = new Set(markdown.split('\n\n').flatMap(labelsIn));
  const notes = new Map<string, string>();
  const origins: number[] = [];
  let body = '';
  for (let at = 0; at < lines.length;) {
    const label = DEFINITION.exec(lines[at]!)?.[1]!.toLowerCase();
    if (label === undefined || !used.has(label) || notes.has(label) || isCode(at)) {
      origins.push(at);
      body += lines[at++];
      continue;
    }
    const end = endOfNote(lines, at);
    notes.set(label, lines.slice(at, end).join('').trimEnd());
    if (lines[at - 1]?.trim()) {
      origins.push(at);
      body += '\n';
    }
    at = end;
  }
  return { body, notes, origins };
}
