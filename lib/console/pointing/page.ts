/** The screen on which a page is pointed at, and the one that asks which page. */
import type { JobEntry } from '../../controller/jobs/jobs.ts';
import type { Picking } from '../../operations/pointing/picking.ts';
import type { Engine } from '../../operations/settings/index.ts';
import type { Tool } from '../../pipeline/pointing/picks.ts';
import type { Page } from '../html/document.ts';
import { note, section, shortUrl } from '../html/elements.ts';
import { type Content, markup } from '../html/markup.ts';
import { fieldMarkup } from '../settings/inputs.ts';
import { urlField } from '../settings/start.ts';
import { inPageWords } from '../views/page-words.ts';
import { settingsPath } from '../views/paths.ts';
import { FRAME_SANDBOX } from './frame.ts';
import { button, form, panel } from './panel.ts';
import { previewSection } from './rows.ts';
import { saveSection } from './save.ts';
import { shownNumber, type Sitting } from './sittings.ts';

const [WHILE_TRYING, WHILE_IDLE] = [500, 10_000];

const TOOLS: Record<Tool, [label: string, hint: string]> = {
  column: ['A column', 'Click a text or a picture in any one of the marked items.'],
  next: ['The next page', 'Click the link to the list’s next page, or its “load more” button.'],
  link: ['An item’s link', 'Click the link that leads to an item’s own page, to take more from there.'],
  detail: [
    'A column on the item’s page',
    'This is the first item’s own page. Click what you want from each such page.',
  ],
  item: ['Another list', 'Click an item of the list that you want.'],
  region: [
    'A part to watch',
    'Click the part whose changes you want to hear of. “Wider” takes in what lies around it.',
  ],
  ignored: ['A part to ignore', 'Click a clock, a counter or anything else whose changes should not count.'],
};

export const toolsOf = ({ mode, picks }: Picking): Tool[] =>
  mode === 'watch' ? ['region', 'ignored'] : ['column', 'next', picks.link ? 'detail' : 'link', 'item'];

function notesOf({ backend }: Engine, { picking, isOutOfReach }: Sitting): Content {
  const { first, renders } = picking;
  return [
    isOutOfReach &&
      note(
        'warn',
        'This machine fetched the page, from a private address. The stack reaches one only if its job allows that.',
      ),
    first.problem && note('warn', `The page may not be whole: ${inPageWords(first.problem)}.`),
    renders &&
      backend.capabilities.browser === 'none' &&
      note(
        'warn',
        'This page is shown with its scripts run, and the stack has no browser. Only a deployment can give it one.',
      ),
  ];
}

/** `framePath` is where the frame's pages are served, by number. */
export async function pickingPage(engine: Engine, sitting: Sitting, framePath: string): Promise<Page> {
  const { picking, entry } = sitting;
  const { preview, marks, ignored } = await picking.look();
  const { mode, tool, renders, url } = picking;
  const number = shownNumber(sitting);
  const modes = [
    button('mode:list', 'Collect a list', { isOn: mode === 'list' }),
    button('mode:watch', 'Watch the page', { isOn: mode === 'watch' }),
    markup`<span>${renders ? 'Its scripts were run, as each run will do.' : 'Is something missing?'} <button id="scripts" name="step" value="scripts:${!renders && 'on'}">${renders ? 'Do without scripts' : 'Run its scripts'}</button></span>`,
  ];
  const tools = toolsOf(picking).map((own) => button(`tool:${own}`, TOOLS[own][0], { isOn: own === tool }));
  const body = markup`<header id="top"><div class="title"><h1>Pick from the page</h1><div class="actions"><a class="button" href="${entry ? settingsPath(entry.name) : '/'}">Cancel</a></div></div><p id="address" class="soft">${shortUrl(url)}</p>${form(sitting, 'modes', modes, 'switch')}</header><ul id="notes">${notesOf(engine, sitting)}</ul>
<section id="picker" aria-label="The page" data-marks="${JSON.stringify(marks)}"><div id="pointing">${[
    form(sitting, 'tools', [markup`<b>A click picks</b>`, tools], 'switch'),
    form(
      sitting,
      'pointed',
      markup`<input type="hidden" name="step" value="point:${number}"><input type="hidden" name="place">`,
    ),
  ]}<p id="hint" aria-live="polite">${TOOLS[tool][1]}</p><div id="frame-place"><iframe id="frame-${number}" title="The page to pick from" sandbox="${FRAME_SANDBOX}" src="${framePath}/${number}"></iframe></div><small id="keys">By keyboard, in the page: ↓ ↑ move, ← → go wider and back, End jumps past the list, and Enter picks.</small></div>${panel(sitting, preview, ignored)}</section>
${[previewSection(picking, preview), saveSection(engine, sitting)]}`;
  return { title: `Pick from ${shortUrl(url)}`, body, refreshMs: preview.wanted ? WHILE_TRYING : WHILE_IDLE };
}

/** A link fetches nothing by itself, since any site may link here. */
export function askingPage(entry: JobEntry | undefined, url: string | undefined): Page {
  const job =
    entry &&
    markup`<input type="hidden" name="job" value="${entry.name}"><input type="hidden" name="id" value="${entry.id}">`;
  const body = [
    markup`<header id="top"><div class="title"><h1>Pick from a page</h1><div class="actions"><a class="button" href="${entry ? settingsPath(entry.name) : '/'}">Cancel</a></div></div></header>`,
    section(
      'which',
      'Which page?',
      entry && `The picks are for ${entry.name}`,
      markup`<form class="control once" method="post" action="/do/point">${job}${fieldMarkup(urlField(url))}<p class="after"><button class="main">Show the page</button></p></form>`,
    ),
  ];
  return { title: 'Pick from a page', body, refreshMs: 0 };
}
