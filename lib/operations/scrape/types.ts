/** The library's own types name these, so this file imports nothing. */

export interface MappedUrl {
  url: string;
  /** The page's title if it was opened, or else the text of a link to it. Empty if only a sitemap names it. */
  title: string;
}

export interface SiteMap {
  urls: MappedUrl[];
  /** What the list lacks, and why. */
  problem?: string;
}
