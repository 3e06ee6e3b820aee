/** A run's exports, each with what it is for. */
import type { Format } from '../../exports/formats.ts';
import { openExport, whyEmpty } from '../../operations/export.ts';
import type { Run } from '../../run/run.ts';
import { section, soft } from '../html/elements.ts';
import { type Content, markup } from '../html/markup.ts';
import type { ServedContext } from './context.ts';
import { naming } from './forms.ts';

interface Download {
  title: string;
  /** Follows the job's name and the run's number in the file's name. */
  ending: string;
  purpose: string;
}

const GROUPS: [title: string, Partial<Record<Format, Download>>][] = [
  [
    'To read',
    {
      csv: {
        title: 'Spreadsheet',
        ending: '.csv',
        purpose:
          'A row for each record, or for each page if the job extracts nothing. It opens in Excel, Numbers and Google Sheets.',
      },
      history: {
        title: 'History',
        ending: '-history.csv',
        purpose: 'A spreadsheet of each record’s changes over the runs, such as its prices.',
      },
      markdown: {
        title: 'Markdown',
        ending: '-markdown.zip',
        purpose: 'A text file for each page, without its menus. It suits notes and language models.',
      },
      wacz: { title: 'Web archive', ending: '.wacz', purpose: 'The pages as they were, to browse in ReplayWeb.page.' },
    },
  ],
  [
    'For programs',
    {
      records: {
        title: 'Records',
        ending: '-records.jsonl',
        purpose: 'A line of JSON for each record, with all its fields.',
      },
      changes: {
        title: 'Changes',
        ending: '-changes.jsonl',
        purpose: 'What this run added, changed or removed, with the values before and after.',
      },
      pages: { title: 'Pages', ending: '-pages.jsonl', purpose: 'Each URL with its status, type, size and title.' },
      links: { title: 'Links', ending: '-links.jsonl', purpose: 'Which page links to which.' },
      parquet: {
        title: 'Parquet',
        ending: '.parquet',
        purpose: 'The spreadsheet with typed columns, for DuckDB, pandas or Athena.',
      },
      chunks: {
        title: 'Passages',
        ending: '-chunks.jsonl',
        purpose: 'The pages’ text in pieces with their headings, for a search or vector index.',
      },
      warc: { title: 'WARC', ending: '.warc.gz', purpose: 'Every request and response, for archives and their tools.' },
      cdxj: { title: 'WARC index', ending: '.cdxj', purpose: 'Where each URL lies in the WARC file.' },
    },
  ],
];

export const endingOf = (format: Format): string =>
  GROUPS.map(([, group]) => group[format]).find(Boolean)?.ending ?? `-${format}.jsonl`;

/** That shows only once the export has been made. */
export const givesNothing = ({ run }: Run): string => `No page of run ${run} has given anything for this file.`;

export async function downloadSections({ backend, run, served }: ServedContext): Promise<Content> {
  const source = await openExport(backend, run);
  function item([format, { title, ending, purpose }]: [string, Download]): Content {
    const empty = whyEmpty(source, format as Format) ?? (served.parameters.empty === format && givesNothing(run));
    const form = markup`<form method="post" action="/do/export">${naming(run)}<input type="hidden" name="format" value="${format}"><button aria-label="Download ${title}">Download</button></form>`;
    return markup`<li id="download-${format}"><div><h3>${title} <small>${ending.replace(/^-\w+/, '')}</small></h3><p class="soft">${purpose}</p>${empty && markup`<p>${empty}</p>`}</div>${empty ? soft('Empty') : form}</li>`;
  }
  const extent = run.state === 'FINISHED' ? `Run ${run.run}` : `Run ${run.run}, as far as it has got`;
  return GROUPS.map(([title, group], at) =>
    section(`downloads-${at}`, title, extent, markup`<ul class="downloads">${Object.entries(group).map(item)}</ul>`),
  );
}
