/** The frame of every page. Its policy lets nothing run or load but its own style and script. */
import { hash } from 'node:crypto';
import { pageScripts } from '../../page-scripts.ts';
import { POINTING_STYLE } from '../pointing/style.ts';
import { type Content, Html, markup } from './markup.ts';
import { STYLE as COMMON_STYLE } from './style.ts';

export interface Page {
  title: string;
  body: Content;
  /** The search box: where it leads, and the filters that it keeps. */
  search?: { label: string; query?: string; path?: string; kept?: [name: string, value: string][] };
  /** How long a served page waits between updates. With 0 it makes none. */
  refreshMs?: number;
  isSignedOut?: true;
}

const STYLE = COMMON_STYLE + POINTING_STYLE;
const USUAL_REFRESH = 2000;
const NONE = "'none'";

const allowed = (text: string): string => `'sha256-${hash('sha256', text, 'base64')}'`;

const policyOf = (script: string, own: string): string =>
  `default-src 'none'; base-uri 'none'; style-src ${allowed(STYLE)}; script-src ${allowed(script)}; ` +
  `connect-src ${own}; form-action ${own}; frame-src ${own}; img-src data: ${own === NONE ? '' : own}`;

const searchBox = ({ label, query, path, kept = [] }: NonNullable<Page['search']>): Html =>
  markup`<form id="search" role="search" action="${path}"><input id="query" type="search" name="q" value="${query}" placeholder="${label}" aria-label="${label}" autocomplete="off">${kept.map(
    ([name, value]) => markup`<input type="hidden" name="${name}" value="${value}">`,
  )}</form>`;

const SIGN_OUT = markup`<form id="sign-out" class="control" method="post" action="/do/sign-out"><button>Sign out</button></form>`;

function documentOf(page: Page, kind: 'served' | 'saved', script: string, head: Content): string {
  const { title, body, search, refreshMs = USUAL_REFRESH } = page;
  const brand = kind === 'served' ? markup`<a href="/">Gossamer</a>` : 'Gossamer';
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">${head}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="x-dns-prefetch-control" content="off">
<link rel="icon" href="data:,"><title>${title} · Gossamer</title><style>${new Html(STYLE)}</style></head>
<body class="${kind}"><div id="notices"><div id="silence" role="alert"></div><div id="message" role="status"></div></div>
<div id="app" data-refresh="${refreshMs}"><header id="bar"><p class="brand">${brand}</p>${search && searchBox(search)}${kind === 'served' && !page.isSignedOut && SIGN_OUT}</header>
<main id="main">${body}</main></div>
<script type="module">${new Html(script)}</script></body></html>
`.text;
}

export function savedDocument(page: Page): string {
  const script = pageScripts().report;
  const head = markup`<meta http-equiv="Content-Security-Policy" content="${policyOf(script, NONE)}"><meta name="referrer" content="no-referrer">`;
  return documentOf(page, 'saved', script, head);
}

export function servedDocuments(): { policy: string; render(page: Page): string } {
  const script = pageScripts().console;
  return {
    policy: `${policyOf(script, "'self'")}; frame-ancestors 'none'`,
    render: (page) => documentOf(page, 'served', script, ''),
  };
}
