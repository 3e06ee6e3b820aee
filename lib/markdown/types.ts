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

export interface MarkdownOptions {
  /** Selects the main content, which is then not searched for. */
  content?: string;
  /** Each selects elements to leave out. */
  exclude?: string[];
  /** False leaves out the addresses of links and images. */
  links?: boolean;
}
