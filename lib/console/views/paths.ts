/** The console's addresses. */

export type Parameters = Record<string, string | number | undefined>;

/** Without a number it is whichever run is the latest, so a page that stays open moves on to the next. */
export const runPath = (name: string, run?: number): string =>
  `/jobs/${encodeURIComponent(name)}${run ? `/${run}` : ''}`;

export const settingsPath = (name: string): string => `${runPath(name)}/settings`;

export function withParameters(path: string, parameters: Parameters): string {
  const given = Object.entries(parameters).flatMap(([name, value]) =>
    value === undefined || value === '' ? [] : [[name, String(value)]],
  );
  return given.length > 0 ? `${path}?${new URLSearchParams(given).toString()}` : path;
}
