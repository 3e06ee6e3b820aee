/** What must be amended on each page of a run. It goes through two sorts on disk, so memory does not grow with the records. */
import { sortLines } from '../../archive/sort-lines.ts';
import { padded } from '../../backends/layout.ts';
import { type Move, movesOf, returnOf } from './pairing.ts';
import { type Presence, RETURN, type Role, type Survey, type SurveyedPage } from './survey.ts';

/** A line of a stored plan. Keys are hashed. */
export interface PageEdit {
  version: 1;
  id: string;
  /** The records that have come from other pages, or have come back to the list. */
  arrivals: { key: string; from: { id: string; key: string }; isReturn?: true }[];
  /** The records that have gone to other pages. */
  departures: string[];
  /** Its list was not read to its end, so it loses no other record. */
  isCut?: true;
  isUnlinked?: true;
}

type Note = Pick<PageEdit, 'id'> & Partial<PageEdit>;

/** More records than this share no identity, but a word such as a size. */
const LARGEST_GROUP = 1000;
/** Sorts after every sign. */
const PAGE = '~';

/** Runs of lines that begin with the same word. */
async function* groupsOf(lines: AsyncIterable<string>, most: number): AsyncGenerator<string[]> {
  let [word, group]: [string, string[]] = ['', []];
  for await (const line of lines) {
    if (!word || !line.startsWith(word)) {
      if (group.length > 0 && group.length <= most) yield group;
      [word, group] = [line.slice(0, line.indexOf(' ') + 1), []];
    }
    if (group.length <= most) group.push(line);
  }
  if (group.length > 0 && group.length <= most) yield group;
}

async function* findingLines({ findings }: Survey): AsyncGenerator<string> {
  for await (const found of findings) {
    if (!('sign' in found)) yield `${PAGE}${found.number} ${JSON.stringify(found)}`;
    else
      yield [found.sign, found.role, found.name, found.key, found.page.number, found.page.id, found.page.list].join(
        ' ',
      );
  }
}

function presenceIn(line: string): Presence {
  const [sign, role, name, key, number, id, list] = line.split(' ') as [string, Role, ...string[]];
  return { sign, role, name: name!, key: key!, page: { number: Number(number), id: id!, list: list! } };
}

const noteLine = ({ number, id }: SurveyedPage, note: Partial<PageEdit>): string =>
  `${padded(number)} ${JSON.stringify({ id, ...note })}`;

const arrivalLine = ([from, to]: Move): string =>
  noteLine(to.page, {
    arrivals: [
      { key: to.key, from: { id: from.page.id, key: from.key }, ...(from.role === 'departed' && { isReturn: true }) },
    ],
  });

async function* noteLines(survey: Survey): AsyncGenerator<string> {
  for await (const group of groupsOf(sortLines(findingLines(survey)), LARGEST_GROUP)) {
    const [first] = group as [string];
    if (first.startsWith(PAGE)) {
      const page = JSON.parse(first.slice(first.indexOf(' '))) as SurveyedPage;
      const isCut = survey.isCut(page) || undefined;
      if (isCut ?? page.isUnlinked) yield noteLine(page, { isCut, isUnlinked: page.isUnlinked });
    } else if (first.startsWith(RETURN)) {
      const move = returnOf(group.map(presenceIn));
      if (move) yield arrivalLine(move);
    } else if (group.length > 1) {
      for (const [from, to] of movesOf(group.map(presenceIn))) {
        yield noteLine(from.page, { departures: [from.key] });
        yield arrivalLine([from, to]);
      }
    }
  }
}

/** A line of JSON for each page. */
export async function* planLines(survey: Survey): AsyncGenerator<string> {
  for await (const group of groupsOf(sortLines(noteLines(survey)), Infinity)) {
    const notes = group.map((line) => JSON.parse(line.slice(line.indexOf(' '))) as Note);
    yield JSON.stringify({
      version: 1,
      ...(Object.assign({}, ...notes) as Note),
      arrivals: notes.flatMap(({ arrivals = [] }) => arrivals),
      departures: notes.flatMap(({ departures = [] }) => departures),
    } satisfies PageEdit);
  }
}
