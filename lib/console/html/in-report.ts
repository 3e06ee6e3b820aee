/** The script of a saved report. It has no server, so its search box hides the rows that do not match. */
/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
import { filterTerms } from '../../query/words.ts';

const box = document.querySelector<HTMLInputElement>('#query')!;
addEventListener('submit', (event) => event.preventDefault());
box.addEventListener('input', () => {
  const wanted = filterTerms(box.value);
  const rows = [...document.querySelectorAll<HTMLElement>('[data-words]')];
  for (const row of rows) row.hidden = !wanted.every((term) => row.dataset.words!.includes(term));
  const shown = rows.filter((row) => !row.hidden).length;
  document.body.classList.toggle('filtered', wanted.length > 0);
  document.querySelector('#message')!.textContent = wanted.length > 0 ? `Matches in this file: ${shown}` : '';
});
