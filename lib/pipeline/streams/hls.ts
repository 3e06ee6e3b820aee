import { type Manifest, Parser, type Segment, type Variant } from 'm3u8-parser';
import { BEST, LIVE_SECONDS, type Stream } from './stream.ts';

const pixelsOf = ({ attributes: { RESOLUTION: size } }: Variant): number => (size?.width ?? 0) * (size?.height ?? 0);

/** The first of the largest that are not too large, or else the smallest. */
function bestOf(variants: Variant[]): Variant {
  const rising = variants.toSorted((a, b) => pixelsOf(a) - pixelsOf(b));
  const largest = rising.findLast((variant) => pixelsOf(variant) <= BEST.pixels) ?? rising[0]!;
  return rising.find((variant) => pixelsOf(variant) === pixelsOf(largest))!;
}

/** The variant, with its sound and subtitles in every language. */
function filesOf({ uri, attributes }: Variant, { mediaGroups }: Manifest): string[] {
  const tracks = (['AUDIO', 'SUBTITLES', 'VIDEO'] as const).flatMap((kind) =>
    Object.values(mediaGroups?.[kind]?.[attributes[kind] ?? ''] ?? {}),
  );
  return [uri, ...tracks.flatMap((track) => track.uri ?? [])];
}

function latest(segments: Segment[]): Segment[] {
  let seconds = 0;
  return segments.slice(segments.findLastIndex(({ duration }) => (seconds += duration) > LIVE_SECONDS) + 1);
}

export function readHls(text: string, url: string): Stream {
  const parser = new Parser({ uri: url });
  parser.push(`${text}\n`);
  parser.end();
  const { manifest } = parser;
  const { playlists = [], segments, endList, playlistType } = manifest;
  if (playlists.length > 0) {
    const files = filesOf(bestOf(playlists), manifest);
    const all = playlists.flatMap((variant) => filesOf(variant, manifest));
    return { files, others: all.filter((uri) => !files.includes(uri)), notes: [] };
  }
  const isLive = !endList && playlistType !== 'VOD';
  const files = (isLive ? latest(segments) : segments).flatMap(({ key, map, uri }) => [
    map?.key?.uri,
    map?.uri,
    key?.uri,
    uri,
  ]);
  const isLocked = /^#EXT-X-KEY:.*KEYFORMAT="(?!identity)/m.test(text);
  return {
    files: [...new Set(files)].filter((file) => file !== undefined),
    others: [],
    notes: [...(isLive ? ['live-stream' as const] : []), ...(isLocked ? ['drm' as const] : [])],
  };
}
