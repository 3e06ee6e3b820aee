/** What the manifests of HLS and DASH have in common. */
import type { Document } from '../../document/document.ts';
import type { StreamNote } from '../../notes.ts';

export interface Stream {
  /** What one rendition needs: playlists, keys, segments and subtitles. */
  files: string[];
  /** The playlists of the other renditions. */
  others: string[];
  notes: StreamNote[];
}

/**
 * Replay tools offer a player one rendition, the best that has at most so many pixels or bits a second.
 * It is the one to archive, since they would ask for no other.
 */
export const BEST = { pixels: 1280 * 720, bandwidth: 2_000_000 };
/** Of a live stream, the latest so many seconds that it lists are taken. */
export const LIVE_SECONDS = 600;

const MAY_BE_MANIFEST = /mpegurl|dash|xml$|^(?:|text\/plain|(?:application|binary)\/octet-stream)$/;

/** Manifests are served under many types and names, so their first bytes decide. */
export function streamFormatOf({ type, content }: Pick<Document, 'type' | 'content'>): 'hls' | 'dash' | undefined {
  if (!MAY_BE_MANIFEST.test(type)) return undefined;
  const start = content.bytes(0, 2048).toString().trimStart();
  if (start.startsWith('#EXTM3U')) return start.includes('#EXT-X-') ? 'hls' : undefined;
  return /^(?:<[?!][^>]*>\s*)*<MPD[\s>]/.test(start) ? 'dash' : undefined;
}

const NAMED_MANIFEST =
  /(?<![+]\s*)["']((?:https?:|\.{0,2}\\?\/|\w)[^\s"'<>{}*]{1,2000}?\.(?:m3u8|mpd)(?:\?[^\s"'<>]{0,2000})?)["']/g;

/** The manifests that a script or an attribute hands to a player. */
export const manifestsIn = (code: string): string[] =>
  /\.(?:m3u8|mpd)/.test(code)
    ? Array.from(code.matchAll(NAMED_MANIFEST), ([, address]) =>
        address!.replaceAll('\\/', '/').replaceAll('\\u0026', '&'),
      )
    : [];
