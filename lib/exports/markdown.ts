import { hash } from 'node:crypto';
import { safeName } from './file-names.ts';

export interface MarkdownPage {
  url: string;
  title: string;
  fetchedAt: string;
  /** What the Markdown lacks, if it is incomplete. */
  problem?: string;
  markdown: string;
}

const DEEPEST_FOLDER = 8;

/** With YAML front matter, whose values are written as JSON so that a title cannot end it. */
export function markdownDocument({ markdown, ...about }: Partial<MarkdownPage> & { markdown: string }): string {
  const lines = Object.entries(about).map(([name, value]) => `${name}: ${JSON.stringify(value)}\n`);
  return `---\n${lines.join('')}---\n\n${markdown.trimEnd()}\n`;
}

/** No folder ends in `.md`, so none can take a file's name. */
const nameOf = (part: string): string => safeName(part).replace(/\.(?=md$)/i, '_');

/** `host/folder/page.md`. Where that loses any of the URL, even its letter case, `~` and a hash keep pages apart. */
export function markdownPath(url: string): string {
  const { protocol, hostname, port, pathname, search, hash: route } = new URL(url);
  const host = port || protocol === 'http:' ? `${hostname}_${port || 80}` : hostname;
  const parts = [
    host,
    ...(route ? `${pathname.replace(/\/$/, '')}/${route.replace(/^#!?\/?/, '')}` : pathname).slice(1).split('/'),
  ];
  const page = parts.pop()!;
  const written = [...parts, page || 'index'];
  const names = [...parts.slice(0, DEEPEST_FOLDER), page || 'index'].map(nameOf);
  const isExact = !search && !route && page !== 'index' && names.join('/').toLowerCase() === written.join('/');
  return `${names.join('/')}${isExact ? '' : `~${hash('sha256', url).slice(0, 12)}`}.md`;
}
