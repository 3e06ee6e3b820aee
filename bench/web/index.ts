import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';

export interface WebShape {
  hosts: number;
  /** On each host. */
  pages: number;
  /** Serve this folder's pages in place of generated ones. */
  folder?: string;
  /** Milliseconds before each answer. */
  latency?: number;
  /** The size of a generated page. */
  bytes?: number;
  products?: boolean;
  /** /sitemap.xml lists every page of the host. */
  sitemap?: boolean;
  /** The pages are made in the browser. */
  app?: boolean;
  gzip?: boolean;
  tls?: { key: string; cert: string };
}

export interface Ready {
  seeds: string[];
  /** On all hosts. */
  pages: number;
}

/** What the server saw. */
export interface Tally {
  fetched: number;
  repeated: number;
  /** The least milliseconds between an answer and the next request to the same host. */
  shortestDelay: number;
}

export interface Web extends Ready {
  shape: WebShape;
  takeTally(): Promise<Tally>;
}

export const addressOf = (host: number): string => `127.2.${Math.floor(host / 250)}.${(host % 250) + 1}`;

export function selfSigned(folder: string, hosts: number): WebShape['tls'] {
  const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
  const names = `subjectAltName=${Array.from({ length: hosts }, (_, host) => `IP:${addressOf(host)}`).join()}`;
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=bench'.split(' ');
  execFileSync('openssl', [...request, '-addext', names, '-keyout', key, '-out', cert], { stdio: 'pipe' });
  return { key, cert };
}

export async function withWeb<T>(shape: WebShape, use: (web: Web) => Promise<T>): Promise<T> {
  const server = fork(join(import.meta.dirname, 'server.ts'), [JSON.stringify(shape)]);
  const died = once(server, 'exit').then(() => Promise.reject(new Error("The benchmark's server has died.")));
  const reply = async <Reply>(): Promise<Reply> => (await Promise.race([once(server, 'message'), died]))[0] as Reply;
  const takeTally = (): Promise<Tally> => {
    server.send('tally');
    return reply<Tally>();
  };
  try {
    return await use({ ...(await reply<Ready>()), shape, takeTally });
  } finally {
    server.kill();
  }
}
