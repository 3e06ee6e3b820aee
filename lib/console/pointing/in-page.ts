/** Runs in the console's page: posts what the frame says was chosen, and hands it the marks of each update. */
/// <reference lib="dom" />
import type { FromFrame } from './messages.ts';

export function joinFrame(): void {
  const picker = document.getElementById('picker');
  if (!picker) return;
  const frame = (): HTMLIFrameElement | null => picker.querySelector('iframe');
  const sendMarks = (): void => frame()?.contentWindow?.postMessage(JSON.parse(picker.dataset.marks!), '*');
  let focused: Element | undefined;

  addEventListener('message', ({ source, data }: MessageEvent<FromFrame>) => {
    if (!source || source !== frame()?.contentWindow) return;
    if (!Number.isInteger(data.place)) return sendMarks();
    const form = document.getElementById('pointed') as HTMLFormElement;
    (form.elements.namedItem('place') as HTMLInputElement).value = String(data.place);
    form.requestSubmit();
  });
  picker.addEventListener('change', ({ target }) => (target as HTMLInputElement).form?.requestSubmit());
  picker.addEventListener('focusin', ({ target }) => (focused = target as Element));
  new MutationObserver(sendMarks).observe(picker, { attributeFilter: ['data-marks'] });
  // The button that removes a pick goes with it.
  new MutationObserver(() => {
    if (focused && !focused.isConnected && document.activeElement === document.body)
      document.getElementById('picks')?.focus({ preventScroll: true });
  }).observe(picker, { childList: true, subtree: true });
  // The frame may have been ready first.
  sendMarks();
}
