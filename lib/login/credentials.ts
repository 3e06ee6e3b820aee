/** The secrets that a job itself sends. */
import { basic, proxyOf } from '../fetch/request.ts';
import type { LoginSettings } from '../job/login.ts';
import type { Job } from '../job/schema.ts';
import { requestSecretsOf, secretNamed } from '../job/request.ts';
import { expandSecrets } from '../job/secrets.ts';
import { CREDENTIAL_NAME, credentialsIn, isSessionCookie, looksLikeToken } from './tokens.ts';

const SECRET_FIELD = /pass|pw|^p$|secret|token|\bpin\b|kennwort|mdp/i;
/** What these say also stands in pages, and is no secret. */
const ORDINARY_HEADER =
  /^(?:accept.*|user-agent|referer|origin|host|from|content-type|cache-control|sec-.*|x-requested-with|x-forwarded-.*|.*-version)$/i;

/** A user's name stands on many pages, and is no secret. Where no field is named like a password, the last is one. */
function passwordsOf({ fields }: LoginSettings): string[] {
  const entries = Object.entries(fields);
  const named = entries.filter(([name]) => SECRET_FIELD.test(name));
  return (named.length > 0 ? named : entries.slice(-1)).map(([, value]) => expandSecrets(value));
}

function secretsOfHeader([name, written]: [string, string]): string[] {
  if (ORDINARY_HEADER.test(name)) return [];
  const value = expandSecrets(written).trim();
  const named = (written.match(/\$?\$\{\w+\}/g) ?? []).map((reference) => expandSecrets(reference).trim());
  if (!/^cookie$/i.test(name))
    return CREDENTIAL_NAME.test(name) || named.length > 0 || looksLikeToken(value.split(' ').at(-1)!)
      ? [...credentialsIn(value), ...named.flatMap(credentialsIn)]
      : [];
  const cookies = value.split(/; */).map((pair) => pair.split(/=(.*)/));
  return cookies.flatMap(([name = '', value = '']) => (isSessionCookie({ name, value, pinned: 'file' }) ? value : []));
}

export const headerSecretsOf = ({ fetch }: Job): string[] => Object.entries(fetch.headers).flatMap(secretsOfHeader);

/** A password such as `staging` on staging.example is no secret by itself, and overwriting it would break every link. */
function secretsOfBasic(header: string, origin = ''): string[] {
  const [encoded = '', login = '', ...parts] = credentialsIn(header);
  return [encoded, login, ...parts.filter((part) => login !== `${part}:${part}` && !origin.includes(part))];
}

export function secretsOf(job: Job): string[] {
  const proxyLogin = proxyOf(job)?.login;
  return [
    ...(job.login ? passwordsOf(job.login) : []),
    ...headerSecretsOf(job),
    ...requestSecretsOf(job).map(secretNamed),
    ...job.fetch.auth.flatMap(({ origin, username, password }) =>
      secretsOfBasic(basic(expandSecrets(username), expandSecrets(password)), origin),
    ),
    ...(proxyLogin ? secretsOfBasic(proxyLogin) : []),
  ];
}
