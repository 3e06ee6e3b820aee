import { crawl, jobs, status, stop } from './jobs.ts';
import { extract, map, scrape } from './pages.ts';
import { changes, pages, read, records, search } from './stored.ts';

export const TOOLS = { scrape, map, extract, crawl, status, stop, jobs, search, read, pages, records, changes };
