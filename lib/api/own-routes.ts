/** The addresses that Firecrawl's protocol lacks. Each is one of the tools. */
import type { Route } from './route.ts';
import { TOOLS } from './tools/index.ts';

const ADDRESSES: [Route['method'], string, keyof typeof TOOLS][] = [
  ['GET', '/v2/jobs', 'jobs'],
  ['POST', '/v2/jobs', 'crawl'],
  ['GET', '/v2/jobs/{job}', 'status'],
  ['POST', '/v2/jobs/{job}/stop', 'stop'],
  ['GET', '/v2/jobs/{job}/pages', 'pages'],
  ['GET', '/v2/jobs/{job}/read', 'read'],
  ['GET', '/v2/jobs/{job}/search', 'search'],
  ['GET', '/v2/jobs/{job}/records', 'records'],
  ['GET', '/v2/jobs/{job}/changes', 'changes'],
];

export const OWN_ROUTES: Route[] = ADDRESSES.map(([method, path, name]) => {
  const { title: summary, input, output, run: answer } = TOOLS[name];
  return { method, path, summary, input, output, answer };
});
