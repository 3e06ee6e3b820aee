/** Runs in a served page: puts each of a form's problems beside its field, and moves the focus to the first. */
/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
import type { Done } from '../server/controls.ts';

function selectLine(area: HTMLTextAreaElement, line: number): void {
  const lines = area.value.split('\n');
  const start = lines.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);
  area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
}

export function showProblems(form: HTMLFormElement, problems: NonNullable<Done['problems']>): void {
  for (const place of form.querySelectorAll('.problem')) {
    const name = place.id.replace(/-problem$/, '');
    const messages = problems.filter(({ field }) => field === name).map(({ message }) => message);
    place.textContent = [...new Set(messages)].join('\n');
    const input = document.getElementById(`${name}-input`);
    if (input) input.ariaInvalid = messages.length > 0 ? 'true' : null;
    if (messages.length > 0) place.closest('details')?.setAttribute('open', '');
  }
  const first = form.querySelector<HTMLElement>('[aria-invalid]');
  first?.focus({ preventScroll: true });
  document.getElementById(first?.id.replace(/input$/, 'problem') ?? '')?.scrollIntoView({ block: 'center' });
  if (first instanceof HTMLTextAreaElement && problems[0]?.line) selectLine(first, problems[0].line);
}

// A field that is being mended loses its problem. So does the message, which may cover the form's button.
addEventListener('input', ({ target }) => {
  if (!(target instanceof HTMLElement) || !target.ariaInvalid) return;
  target.ariaInvalid = null;
  document.getElementById('message')!.replaceChildren();
  // The YAML may have several, which are needed until it is saved again.
  if (target.id !== 'yaml-input') document.getElementById(target.id.replace(/input$/, 'problem'))!.replaceChildren();
});
