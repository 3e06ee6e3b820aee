/** The form that makes a job of a URL. */
import { section } from '../html/elements.ts';
import { type Html, markup } from '../html/markup.ts';
import { fieldMarkup, groupMarkup } from './inputs.ts';
import { startGroups } from './sections.ts';
import type { Field } from './field.ts';

export const urlField = (value = ''): Field => ({
  name: 'url',
  label: 'URL',
  input: 'text',
  placeholder: 'https://example.com/docs/',
  path: ['url'],
  value,
  write() {},
});

export function newCrawlSection(isStack: boolean): Html {
  const [schedule, ...options] = startGroups({}, isStack);
  return section(
    'new',
    'New crawl',
    'It obeys robots.txt',
    markup`<form id="new-form" class="control once" method="post" action="/do/crawl"><div class="start">${[urlField(), ...schedule.fields].map(fieldMarkup)}</div><details id="new-options"><summary>Options</summary>${options.map(groupMarkup)}</details>
<p class="after"><button class="main">Start crawl</button> Takes all the pages under the URL.</p>
<p class="after"><button formaction="/do/point">Pick from the page</button> Shows the page, for you to point at a list to collect or a part to watch.</p></form>`,
  );
}
