import { describe, expect, it } from 'vitest';
import { verdictOf } from '../../../lib/archive/verdict.ts';
import { Document } from '../../../lib/document/document.ts';
import { readLinks } from '../../../lib/pipeline/links/index.ts';
import { headOf, linksOf } from './page.ts';

const NOW = Date.parse('2026-01-01T01:00:00Z');

async function read(text, type) {
  const page = new Document({
    url: 'https://a.example/v/list?t=1',
    head: headOf(type),
    body: Buffer.from(text),
    fetchedAt: NOW,
  });
  const { links, notes } = await readLinks(page, { embeds: true });
  const { lack } = verdictOf({ disposition: 'succeeded', answer: { status: 200 }, notes });
  return { files: links.map(({ url }) => url.replace('https://a.example/v/', '')), cause: lack?.cause };
}

describe('HLS', () => {
  const hls = (...lines) => read(['\ufeff#EXTM3U', ...lines].join('\r\n'), 'application/octet-stream');
  const variant = (size, uri, more = '') => `#EXT-X-STREAM-INF:BANDWIDTH=1,RESOLUTION=${size}${more}\n${uri}`;

  it('gives the best rendition up to 720p, with its sound and subtitles in every language', async () => {
    const track = (type, group, name) =>
      `#EXT-X-MEDIA:TYPE=${type},GROUP-ID="${group}",NAME="${name}",URI="${name}.m3u8"`;
    const tracks = [
      track('AUDIO', 'hi', 'en'),
      track('AUDIO', 'hi', 'de'),
      track('AUDIO', 'lo', 'thin'),
      track('SUBTITLES', 's', 'text'),
    ];
    const variants = [
      variant('640x360', '360', ',AUDIO="lo"'),
      variant('1280x720', '720', ',AUDIO="hi",SUBTITLES="s"'),
      variant('1920x1080', '1080'),
    ];
    expect(await hls(...tracks, ...variants)).toEqual({ files: ['720', 'en.m3u8', 'de.m3u8', 'text.m3u8'] });
    expect((await hls(variant('3840x2160', '2160'), variant('1920x1080', '1080'))).files).toEqual(['1080']);
  });

  it('gives keys, the header and each file once', async () => {
    const key = (name) => `#EXT-X-KEY:METHOD=AES-128,URI="${name}"`;
    const range = (at) => `#EXTINF:4,\n#EXT-X-BYTERANGE:10@${at}\nall.mp4`;
    const list = await hls('#EXT-X-MAP:URI="init.mp4"', key('k1'), range(0), key('k2'), range(10), '#EXT-X-ENDLIST');
    expect(list).toEqual({ files: ['init.mp4', 'k1', 'all.mp4', 'k2'] });
  });

  it('takes the last ten minutes of a live stream, and names it and a locked one', async () => {
    const { files, cause } = await hls(
      '#EXT-X-TARGETDURATION:10',
      ...Array.from({ length: 100 }, (_, n) => `#EXTINF:10,\n${n}.ts`),
    );
    expect([files.length, files.at(-1), cause]).toEqual([60, '99.ts', 'live']);
    const locked = '#EXT-X-KEY:METHOD=SAMPLE-AES,URI="skd://k",KEYFORMAT="com.apple.streamingkeydelivery"';
    expect(await hls(locked, '#EXTINF:4,', '0.ts', '#EXT-X-ENDLIST')).toEqual({ files: ['0.ts'], cause: 'drm' });
  });
});

describe('DASH', () => {
  const dash = (attributes, ...periods) =>
    read(
      `<?xml version="1.0"?>\n<MPD ${attributes}>${periods.map((sets) => `<Period duration="PT8S">${sets}</Period>`).join('')}</MPD>`,
      'application/dash+xml',
    );
  const template =
    '<SegmentTemplate duration="4" initialization="$RepresentationID$-init" media="$RepresentationID$-$Number%02d$"/>';
  const sizes = [360, 720, 1080].map(
    (lines) =>
      `<Representation id="${lines}" width="${(lines * 16) / 9}" height="${lines}" bandwidth="${lines * 3000}"/>`,
  );
  const video = `<AdaptationSet mimeType="video/mp4">${template}${sizes.join('')}</AdaptationSet>`;

  it('gives one rendition of each track, from templates, timelines and single files', async () => {
    const sound = `<AdaptationSet mimeType="audio/mp4"><Representation id="a" bandwidth="9"><SegmentTemplate media="a$Time$">
      <SegmentTimeline><S t="0" d="4" r="1"/></SegmentTimeline></SegmentTemplate></Representation></AdaptationSet>`;
    const file = (name, inside) =>
      `<AdaptationSet><Representation id="${name}" bandwidth="9"><BaseURL>${name}</BaseURL><BaseURL>mirror</BaseURL>${inside}</Representation></AdaptationSet>`;
    const sets =
      video +
      sound +
      file('en.vtt', '') +
      file('de.mp4', '<SegmentBase indexRange="9-99"><Initialization range="0-8"/></SegmentBase>');
    expect(await dash('mediaPresentationDuration="PT8S"', sets)).toEqual({
      files: ['720-init', '720-01', '720-02', 'a0', 'a4', 'en.vtt', 'de.mp4'],
    });
  });

  it('gives all renditions where replay tools choose none', async () =>
    expect((await dash('mediaPresentationDuration="PT16S"', video, video)).files).toHaveLength(9));

  it('bounds a live stream, and names one that promises too much or cannot be read', async () => {
    const live = await read(
      `<MPD type="dynamic" availabilityStartTime="2026-01-01T00:00:00Z" minimumUpdatePeriod="PT4S"><Period start="PT0S">${video}</Period></MPD>`,
      'application/dash+xml',
    );
    expect([live.files.length, live.files.at(-1), live.cause]).toEqual([151, '720-900', 'live']);
    const endless = video.replace('duration="4"', 'duration="1" timescale="1000000000"');
    expect(await dash('', endless)).toEqual({ files: [], cause: 'links-unread' });
    expect(await dash('')).toEqual({ files: [], cause: 'links-unread' });
  });
});

it('finds the manifest that a script or an attribute hands to a player', () => {
  const page = String.raw`<script>hls.loadSource('/a.m3u8'); load(base + '/not.m3u8'); kind = '.m3u8'</script>
    <script type="application/json">{"src": "https:\/\/a.example\/b.mpd?x=1"}</script><div data-stream="/c.m3u8" data-setup='{"src":"/d.mpd"}'>`;
  expect(linksOf(page)).toEqual(['E /a.m3u8', 'E /b.mpd?x=1', 'E /c.m3u8', 'E /d.mpd']);
});
