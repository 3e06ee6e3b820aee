/** The library's own types name these, so this file imports nothing. */

export interface Article {
  title: string;
  markdown: string;
  author?: string;
  published?: string;
}

export interface LinkedArticle extends Article {
  /** Absolute, or relative to the file. */
  links: string[];
}

export interface PageMarkdown extends Article {
  /** Why the Markdown is empty, or what it lacks. */
  problem?: string;
}

/** Where a link can lead within a page. It holds from its line of the Markdown, counted from 0, until the next. */
export interface Anchor {
  line: number;
  /** An element's id or a PDF's `page=N`, without `#`. It is empty for the top of the page. */
  fragment: string;
}

/** What an HTML page shows of its own part in a site. */
export interface PageMarks {
  canonical?: string;
  /** The content of its robots `meta`. */
  robots?: string;
  /** The letters of its main content: all of them, those in links, and those in running text or code. */
  size: { letters: number; linked: number; prose: number };
  hasForm: boolean;
}

/** A page's Markdown, with what a corpus needs beside it. */
export interface Conversion extends PageMarkdown {
  anchors?: Anchor[];
  marks?: PageMarks;
}

export interface MarkdownOptions {
  /** Selects the main content, which is then not searched for. */
  content?: string;
  /** Each selects elements to leave out. */
  exclude?: string[];
  /** False leaves out the addresses of links and images. */
  links?: boolean;
}
