/** The engine's messages name commands and flags. A caller has tools and their inputs in their place. */

const PHRASES: [RegExp, string][] = [
  [/"gossamer jobs" lists/g, '`jobs` lists'],
  [/"gossamer runs \S+" lists them/g, '`status` gives the latest'],
  [/For more: "gossamer why [^"]*"/g, '`pages` lists what it has.'],
  [/Try: "gossamer get [^"]*"/g, 'Call `read` with that URL.'],
  [/For the runs that have: "gossamer history [^"]*"/g, 'Try another `run`.'],
  [/"gossamer check[^"]*"/g, '`pages`'],
  [/"gossamer extract" tries the extractors on a saved page/g, '`extract` tries an extractor on a page'],
  [/Watch it with "gossamer status \S+"[^.]*/g, 'Follow it with `status`'],
  [/"gossamer crawl \S+" starts the next/g, '`crawl` starts the next'],
  [/"gossamer stop [^"]*"/g, '`stop`'],
  [/, or add --new-run to start again/g, ''],
  [/(?:Add|Crawl with) --render auto/g, 'Set `render` to auto'],
  [/--max-pages/g, '`limit`'],
  [/--max-hops/g, '`maxHops`'],
];

/** A caller can tell the server's owner of `--allow-private`. */
const isForShell = (sentence: string): boolean => /"gossamer |\s--(?!allow-private)[a-z]/.test(sentence);

/** Advice that no tool can follow is left out. The first sentence says what happened, so it always stays. */
export const inToolWords = (text: string): string =>
  PHRASES.reduce((rest, [phrase, words]) => rest.replace(phrase, words), text)
    .split(/(?<=[.?]) /)
    .filter((sentence, at) => at === 0 || !isForShell(sentence))
    .join(' ');
