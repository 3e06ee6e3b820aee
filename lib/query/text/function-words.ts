/** The words that make a sentence of a query, and say little of what is looked for. */
import { indexable } from '../words.ts';

const listOf = (words: string): Set<string> => new Set(indexable(words).split(' '));

/** For each language: the words that open a question, and the other function words. */
const LANGUAGES = [
  [
    'how what why where when which who can could should would do does did is are',
    `a an the i me my we us our you your it its they them their there this that these those s t am was were be been
     have has had will shall may might must to of in on at by for from with without into onto about as between
     and or but if so than then not don doesn some any each all out up way best want need please possible`,
  ],
  [
    'wie was warum wo wann welche welcher welches wer kann gibt ist sind',
    `der die das den dem des ein eine einen einem einer eines ich man wir es mein meine meinen sich mit von vom zu zum zur
     in im an am auf aus bei für zwischen und oder nicht wird werden muss soll`,
  ],
  [
    'comment quoi pourquoi où quand quel quelle quels quelles qui que qu est',
    `le la les l un une des du de d je j on nous il ce mon ma mes à au aux en dans sur avec pour par entre et ou ne pas
     puis peut faire`,
  ],
  [
    'cómo qué dónde cuándo cuál cuáles quién puedo',
    'el la los las un una de del a al en con por para entre y o no se mi mis es son puede hago',
  ],
  [
    'come cosa perché dove quando quale quali chi posso',
    'il lo la i gli le un una di del della a al in con per tra e o non si è che',
  ],
  [
    'como onde quando qual quais quem posso',
    'o a os as um uma de do da em no na com por para entre e ou não se eu é que',
  ],
  [
    'hoe wat waarom waar wanneer welke wie kan',
    'de het een ik je we mijn van in op met voor naar tussen en of niet is te',
  ],
].map(([openers, others]) => ({ openers: listOf(openers!), all: listOf(`${openers} ${others}`) }));

/** The lists of the language that has the most of some words. `die` and `war` are words to look for in English. */
export function functionWordsFor(words: string[]): { openers: Set<string>; all: Set<string> } {
  const countOf = ({ all }: (typeof LANGUAGES)[number]): number => words.filter((word) => all.has(word)).length;
  const best = LANGUAGES.reduce((found, language) => (countOf(language) > countOf(found) ? language : found));
  return countOf(best) > 1 ? best : LANGUAGES[0]!;
}

/** Verbs that a question may have whatever it asks, though `make` and `find` are also things to ask about. */
export const LIGHT_VERBS = listOf('get make use using find take give put go know see work mean happen let try');
