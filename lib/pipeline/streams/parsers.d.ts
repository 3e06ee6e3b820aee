/** As much of the two parsers as is used. They come without types. */
declare module 'm3u8-parser' {
  type Group = 'AUDIO' | 'SUBTITLES' | 'VIDEO';
  type File = { uri: string };

  export interface Variant extends File {
    attributes: { RESOLUTION?: { width?: number; height?: number } } & Partial<Record<Group, string>>;
  }

  export interface Segment extends File {
    duration: number;
    key?: File;
    map?: File & { key?: File };
  }

  export interface Manifest {
    playlists?: Variant[];
    mediaGroups?: Partial<Record<Group, Record<string, Record<string, Partial<File>>>>>;
    segments: Segment[];
    endList?: boolean;
    playlistType?: string;
  }

  export class Parser {
    constructor(options: File);
    manifest: Manifest;
    push(text: string): void;
    end(): void;
  }
}

declare module 'mpd-parser' {
  export interface XmlElement {
    tagName?: string;
    parentNode: XmlElement;
    childNodes: ArrayLike<XmlElement>;
    getElementsByTagName(name: string): ArrayLike<XmlElement>;
    getAttribute(name: string): string | null;
    setAttribute(name: string, value: string): void;
    removeChild(child: XmlElement): void;
  }

  export interface Representation {
    attributes: { baseUrl: string; type?: string; periodDuration?: number; sourceDuration?: number };
    segmentInfo: {
      template?: { duration?: number; timescale?: number };
      segmentTimeline?: { d: number; r?: number }[];
    };
  }

  export function stringToMpdXml(text: string): XmlElement;
  export function inheritAttributes(
    mpd: XmlElement,
    options: { manifestUri: string; NOW: number },
  ): { representationInfo: Representation[] };
  export function toPlaylists(representations: Representation[]): (Pick<Representation, 'attributes'> & {
    segments?: { duration: number; resolvedUri: string; map?: { resolvedUri: string } }[];
  })[];
}
