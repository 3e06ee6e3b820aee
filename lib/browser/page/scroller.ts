/** Runs in the page: scrolls it, and its inner boxes, a screen at a time. */
import type { Dom } from './dom.ts';

export interface Scroller {
  /** Whether anything could notice a scroll. `hasRepeats` says that a timer might look at the position. */
  mayBringMore(hasRepeats: boolean): boolean;
  /** An observer hears of its elements only when a frame is drawn. */
  hasNewObservers(): boolean;
  /** An observer fires again only if a frame has shown its element out of view, since the page last grew. */
  hasObservers(): boolean;
  /** `end` means that a box has just reached its end. Once all are there, each one's `marker` is shown, and then `none` is left. */
  step(): 'moved' | 'end' | 'marker' | 'none';
}

export function createScroller(dom: Dom): Scroller {
  const SMALLEST_BOX = 80;
  const OVERLAP = 0.1;
  const LONGEST_MARKER = 40;
  /** The elements that observers watch and that show next to nothing, as one that marks a list's end does. */
  const markers = new Set<Element>();
  let isListening = false;
  let observed = false;
  let hasObservers = false;
  const { addEventListener } = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function (type, listener, options) {
    isListening ||= type === 'scroll' || type === 'scrollend' || type === 'wheel';
    addEventListener.call(this ?? window, type, listener, options);
  };
  const { observe } = IntersectionObserver.prototype;
  IntersectionObserver.prototype.observe = function (element) {
    isListening = observed = hasObservers = true;
    if (!element.matches('img,video,iframe') && element.textContent.trim().length < LONGEST_MARKER)
      markers.add(element);
    observe.call(this, element);
  };

  const restBelow = (box: Element): number => box.scrollHeight - box.clientHeight - box.scrollTop;
  const restBeside = (box: Element): number => box.scrollWidth - box.clientWidth - Math.abs(box.scrollLeft);
  /** A banner may have locked the body, which a script can scroll all the same. */
  const goesDown = (box: Element): boolean =>
    restBelow(box) >= 2 &&
    (box === document.scrollingElement ||
      (box === document.body ? /auto|scroll|hidden/ : /auto|scroll/).test(getComputedStyle(box).overflowY));
  const goesSideways = (box: Element): boolean =>
    restBeside(box) >= 2 && !box.matches('pre,code') && /auto|scroll/.test(getComputedStyle(box).overflowX);
  const canGoOn = (box: Element): boolean => box.clientHeight >= SMALLEST_BOX && (goesDown(box) || goesSideways(box));
  /** How far each box has been scrolled. One that a script pulls back is not scrolled again. */
  const reached = new WeakMap<Element, number>();

  function advance(box: Element): boolean {
    const [left, top] = goesDown(box) ? [0, box.clientHeight * (1 - OVERLAP)] : [box.clientWidth * (1 - OVERLAP), 0];
    box.scrollBy({ left, top, behavior: 'instant' });
    box.dispatchEvent(new WheelEvent('wheel', { deltaX: left, deltaY: top, bubbles: true, composed: true }));
    const position = box.scrollTop + box.scrollHeight + box.scrollLeft + box.scrollWidth;
    const isFurther = position !== reached.get(box);
    reached.set(box, position);
    return isFurther;
  }

  /** The height of each box when its last marker was shown. */
  const shownAt = new WeakMap<Element, number>();
  const boxAround = ({ parentElement: parent }: Element): Element | undefined =>
    !parent || (parent.scrollHeight > parent.clientHeight && /auto|scroll/.test(getComputedStyle(parent).overflowY))
      ? (parent ?? document.scrollingElement ?? undefined)
      : boxAround(parent);

  /**
   * A box that is at its end may itself be out of view, and an empty marker may lie a fraction of a pixel past that end.
   * So the marker is given a height, by an animation since that leaves the markup alone, and is brought into view.
   */
  function showMarker(): boolean {
    for (const marker of [...markers].reverse()) {
      if (!marker.isConnected) markers.delete(marker);
      const box = marker.isConnected ? boxAround(marker) : undefined;
      if (!box || shownAt.get(box) === box.scrollHeight) continue;
      if (marker.clientHeight === 0) marker.animate({ minHeight: ['2px', '2px'] }, { fill: 'forwards' });
      marker.scrollIntoView({ block: 'nearest', behavior: 'instant' });
      shownAt.set(box, box.scrollHeight);
      return true;
    }
    return false;
  }

  return {
    mayBringMore: (hasRepeats) =>
      isListening ||
      hasRepeats ||
      Boolean(window.onscroll ?? document.onscroll) ||
      dom.all('*').some((element) => element.onscroll),
    hasNewObservers() {
      const isNew = observed;
      observed = false;
      return isNew;
    },
    hasObservers: () => hasObservers,
    step() {
      const page = document.scrollingElement;
      const boxes = new Set([
        ...(page && goesDown(page) ? [page] : []),
        ...dom.all('body, body *, :host *').filter(canGoOn),
      ]);
      const moved = [...boxes].filter(advance);
      if (moved.length === 0) return showMarker() ? 'marker' : 'none';
      return moved.some((box) => !canGoOn(box)) ? 'end' : 'moved';
    },
  };
}
