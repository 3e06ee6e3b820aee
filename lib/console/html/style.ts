/** Every colour that text takes has a contrast of at least 4.5 on the page, on a card and on its own badge. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f7f6f2; --card: #fff; --ink: #20262b; --soft: #5a636a; --line: #e6e4dd; --edge: #858d93;
  --accent: #1c6572; --good: #226b46; --warn: #80530b; --bad: #a5372e; --quiet: #5a636a;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #13171a; --card: #1b2024; --ink: #e4e7e9; --soft: #a2acb3; --line: #2b3238; --edge: #6f7b83;
    --accent: #72bfcc; --good: #72c497; --warn: #dfb264; --bad: #f0978e; --quiet: #a2acb3;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
html { scroll-padding-top: 64px; }
body {
  margin: 0; background: var(--page); color: var(--ink);
  font: 14px/1.5 Inter, system-ui, -apple-system, 'Segoe UI', sans-serif;
}
#app { max-width: 1160px; margin: 0 auto; padding: 20px 24px 48px; }
main { display: grid; gap: 16px; grid-template-columns: minmax(0, 1fr); }
h1, h2, h3, p, dl, dd, ul, ol, figure, pre { margin: 0; padding: 0; }
h1 { font-size: 28px; line-height: 1.25; font-weight: 600; letter-spacing: -0.02em; overflow-wrap: anywhere; min-width: 0; }
h2 { font-size: 15px; font-weight: 600; overflow-wrap: anywhere; }
a { color: inherit; text-decoration-color: var(--edge); text-decoration-thickness: 1px; text-underline-offset: 3px; }
nav a, .brand a { text-decoration-line: none; }
a:hover { color: var(--accent); }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
.good { --tone: var(--good); } .warn { --tone: var(--warn); } .bad { --tone: var(--bad); }
.calm { --tone: var(--accent); } .quiet { --tone: var(--quiet); }
.soft, section > header p, dt, small { color: var(--soft); }
small, section > header p, dt { font-size: 12.5px; }
.subline { display: block; }

#notices { position: sticky; top: 0; z-index: 2; }
#silence:not(:empty), #message:not(:empty) {
  padding: 10px 24px; text-align: center; font-weight: 500; white-space: pre-line; overflow-wrap: anywhere;
  color: var(--page); background: var(--tone, var(--accent));
}
#silence { --tone: var(--bad); }
#message:not(:empty) { position: fixed; inset: auto 12px 16px; width: fit-content; margin: auto; border-radius: 8px; cursor: pointer; }
.silent [data-live] { --tone: var(--quiet); }
#bar { display: flex; align-items: center; gap: 24px; min-height: 40px; margin-bottom: 20px; }
#search { flex: 1; min-width: 0; }
#sign-out { margin-left: auto; }
.brand { color: var(--accent); font-weight: 600; font-size: 12px; letter-spacing: 0.1em; text-transform: uppercase; }
#top { display: grid; gap: 6px; grid-template-columns: minmax(0, 1fr); }
.title, .actions, .chips, .tabs, .pager { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; }
.title { gap: 4px 14px; } .title .actions { margin-left: auto; }
.tabs { gap: 0 22px; margin-top: 6px; border-bottom: 1px solid var(--line); }
.tabs a { padding: 8px 0; color: var(--soft); border-bottom: 2px solid transparent; }
.tabs [aria-current] { color: var(--ink); font-weight: 600; border-color: var(--accent); }
.chips { margin-bottom: 10px; }
.chips a, .pager a { padding: 3px 12px; border: 1px solid var(--line); border-radius: 99px; font-size: 13px; overflow-wrap: anywhere; }
.chips [aria-current] { color: var(--card); background: var(--accent); border-color: var(--accent); }
.pager { justify-content: center; margin-top: 12px; }
.badge {
  padding: 2px 10px; border-radius: 99px; font-size: 12px; font-weight: 500; white-space: nowrap;
  color: var(--tone); background: color-mix(in srgb, var(--tone) 10%, transparent);
}

section, #figures, #notes:not(:empty) { background: var(--card); border: 1px solid var(--line); border-radius: 12px; padding: 18px 20px; min-width: 0; }
section > header { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; gap: 0 16px; }
section > header:not(:last-child), section > p:not(:last-child) { margin-bottom: 12px; }
section > p, section > header p, #added-seeds li { overflow-wrap: anywhere; }
#figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(92px, 1fr)); gap: 14px 12px; }
#figures dd { font-size: 24px; font-weight: 600; letter-spacing: -0.02em; white-space: nowrap; color: var(--tone); }
.notes, #notes { list-style: none; display: grid; gap: 8px; overflow-wrap: anywhere; }
.notes:not(:last-child) { margin-bottom: 12px; }
#notes:empty, .notes:empty, .filtered :is(#figures, .pair, #hosts, #cost) { display: none; }
.notes li, #notes li { border-left: 3px solid var(--tone); padding-left: 12px; white-space: pre-line; }
.pair { display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); gap: 16px; }
.facts { display: grid; grid-template-columns: fit-content(35%) minmax(0, 1fr); gap: 6px 20px; align-items: baseline; overflow-wrap: anywhere; }
.facts ol, .lines { list-style: none; }
.saved .scroll, .saved .cards { max-height: 520px; overflow: auto; padding: 4px; }
.scroll { overflow-x: auto; }

table { width: 100%; border-collapse: separate; border-spacing: 0; font-variant-numeric: tabular-nums; }
th { background: var(--card); color: var(--soft); font-size: 12px; font-weight: 500; text-align: left; white-space: nowrap; }
.saved th { position: sticky; top: -4px; }
th, td { padding: 8px 16px 8px 0; border-bottom: 1px solid var(--line); vertical-align: top; }
th:last-child, td:last-child { padding-right: 0; }
tr:last-child td { border-bottom: 0; }
td > div { max-width: 460px; overflow-wrap: break-word; unicode-bidi: plaintext; }
td a, td small { overflow-wrap: anywhere; }
td a { display: inline-block; min-width: 24px; padding: 1.5px 0; margin: -1.5px 0; }
.lines li { padding: 2px 0; } .hits .subline a { display: inline-block; padding: 3px 0; }
.number { text-align: right; white-space: nowrap; } .number > div { max-width: none; }
del { color: var(--soft); } ins { text-decoration: none; font-weight: 600; }
pre { font: 13px/1.55 ui-monospace, Menlo, Consolas, monospace; white-space: pre-wrap; overflow-wrap: anywhere; }
pre del, pre ins { color: var(--tone); background: color-mix(in srgb, var(--tone) 10%, transparent); }
pre del { --tone: var(--bad); } pre ins { --tone: var(--good); text-decoration: underline; }
iframe { display: block; width: 100%; height: 75vh; border: 1px solid var(--edge); border-radius: 8px; background: #fff; color-scheme: light; }
img { max-width: 100%; border: 1px solid var(--edge); }

input, select, textarea, button { font: inherit; color: inherit; background: var(--card); border: 1px solid var(--edge); border-radius: 8px; padding: 7px 12px; }
input:not([type=checkbox]), select, textarea { width: 100%; min-width: 0; }
input[type=checkbox] { width: 18px; height: 18px; margin: 3px; accent-color: var(--accent); }
::placeholder { color: var(--soft); opacity: 1; }
button { cursor: pointer; font-weight: 500; white-space: nowrap; }
button:hover { border-color: var(--accent); }
button.main { color: var(--card); background: var(--accent); border-color: var(--accent); }
summary { width: fit-content; cursor: pointer; color: var(--soft); font-size: 12.5px; padding: 3px 0; }
.forms, .fields { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(230px, 100%), 1fr)); gap: 12px 28px; margin-top: 8px; }
.forms { background: var(--card); border: 1px solid var(--line); border-radius: 12px; padding: 16px 20px; }
.field { display: flex; align-items: end; gap: 8px; align-self: start; } .field label { flex: 1; min-width: 0; }
label > span { display: block; color: var(--soft); font-size: 12.5px; margin-bottom: 2px; }
label.check { display: flex; align-items: center; gap: 6px; }
textarea { display: block; resize: vertical; }
.button { display: inline-block; padding: 7px 12px; border: 1px solid var(--edge); border-radius: 8px; background: var(--card); color: var(--ink); font-weight: 500; white-space: nowrap; text-decoration: none; }
button.bad { color: var(--bad); border-color: var(--bad); }
:disabled { color: var(--soft); background: var(--page); border-style: dashed; }
[aria-invalid] { border-color: var(--bad); box-shadow: 0 0 0 1px var(--bad); }
.problem { color: var(--bad); font-size: 13px; font-weight: 500; white-space: pre-line; overflow-wrap: anywhere; } .problem:not(:empty) { margin: 4px 0; }
.input small { display: block; margin-top: 2px; }
.group { margin: 0; padding: 0; border: 0; min-width: 0; } .group + .group { margin-top: 14px; }
.group .fields { grid-template-columns: repeat(auto-fill, minmax(min(280px, 100%), 1fr)); align-items: start; }
.group legend { float: left; width: 100%; padding: 0 0 6px; font-weight: 500; } legend + * { clear: both; }
.group + :is(.entry, .new-alert) { padding-top: 14px; border-top: 1px solid var(--line); }
.entry .check-input { grid-column: 1 / -1; }
.pairs .input:nth-child(odd) { grid-column: 1; } #seeds .fields { grid-template-columns: minmax(0, 1fr); }
label.check input { flex: none; }
.for-url, .for-email, .for-alert { display: none; }
.new-alert:has([value=email]:checked) ~ :is(.for-email, .for-alert),
.new-alert:not(:has([value=email]:checked, [value='']:checked)) ~ :is(.for-url, .for-alert) { display: block; }
.after { display: flex; flex-wrap: wrap; align-items: center; gap: 6px 12px; margin-top: 12px; color: var(--soft); } .after button:not(.main, .bad) { color: var(--ink); }
section > p.after:last-child, #new .after { margin-bottom: 0; } #new .after button { min-width: 160px; }
.start { display: grid; grid-template-columns: minmax(0, 2fr) minmax(0, 1fr); gap: 12px 28px; }
#settings { display: grid; gap: 16px; grid-template-columns: minmax(0, 1fr); }
.save { position: sticky; bottom: 0; margin: -8px 0; padding: 10px 0; background: var(--page); border-top: 1px solid var(--line); } .save button { min-width: 120px; }
html:has(.save) { scroll-padding-bottom: 80px; } body:has(.save) #message:not(:empty) { bottom: 68px; }
#yaml-input { font: 13px/1.55 ui-monospace, Menlo, Consolas, monospace; }

svg { display: block; width: 100%; overflow: visible; }
svg * { vector-effect: non-scaling-stroke; }
.plot { height: 132px; margin: 4px 0; } .steps { height: 56px; margin: 12px 0 6px; } .bar { height: 4px; margin-top: 4px; }
#history .steps { height: 140px; } #history figure { margin-bottom: 12px; }
.line { fill: none; stroke: var(--tone); stroke-width: 2; stroke-linejoin: round; stroke-linecap: round; }
.dot { stroke: var(--tone); stroke-width: 7; stroke-linecap: round; }
.area { fill: var(--tone); opacity: 0.09; } .rule { stroke: var(--line); }
.bar rect { fill: var(--tone); } .bar .track { fill: var(--line); }
.ends { display: flex; justify-content: space-between; align-items: baseline; gap: 12px; }
.ends > :last-child { text-align: right; flex: none; max-width: 60%; } .ends > :first-child { min-width: 0; overflow-wrap: anywhere; }
.key::before { content: ''; display: inline-block; width: 8px; height: 8px; margin: 0 5px 0 10px; border-radius: 50%; background: var(--tone); }
.shares, .hits { list-style: none; display: grid; gap: 12px; overflow-wrap: anywhere; }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(290px, 100%), 1fr)); gap: 24px 36px; }
mark { color: inherit; font-weight: 600; border-radius: 3px; background: color-mix(in srgb, var(--warn) 20%, transparent); }
h3 { font-size: 14px; font-weight: 600; } h3 small { font-weight: 400; }
.downloads { list-style: none; display: grid; grid-template-columns: repeat(auto-fill, minmax(min(420px, 100%), 1fr)); gap: 18px 48px; }
.downloads li { display: flex; justify-content: space-between; align-items: start; gap: 16px; }
.downloads li > span { padding: 8px 12px; }
#compare-form { flex-wrap: wrap; max-width: 720px; margin-bottom: 14px; } #compare-form label { flex: 1 1 260px; }
.trend { color: var(--tone); }

@media (min-width: 721px) { .number + :not(.number) { padding-left: 16px; } }
@media (max-width: 720px) {
  #app { padding: 12px 12px 32px; }
  main, #bar { gap: 12px; }
  h1 { font-size: 22px; }
  section, .forms, #figures, #notes:not(:empty) { padding: 14px; }
  .title { gap: 8px 10px; } .title .badge { margin-right: auto; } .title .actions { margin: 0; }
  .tabs { gap: 0 18px; }
  .pair, .start { grid-template-columns: minmax(0, 1fr); gap: 12px; }
  #figures dd { font-size: 20px; }
  input, select, textarea { font-size: 16px; }
  thead { position: absolute; clip-path: inset(50%); width: 1px; height: 1px; overflow: hidden; }
  table, tbody { display: block; }
  tr { display: flex; flex-wrap: wrap; gap: 2px 16px; padding: 10px 0; border-top: 1px solid var(--line); }
  td, td.number { display: flex; align-items: baseline; gap: 6px; max-width: 100%; padding: 0; border: 0; text-align: left; }
  td > div { min-width: 0; overflow-wrap: anywhere; }
  td:first-child { width: 100%; font-weight: 500; }
  td:has(> div:empty) { display: none; }
  td:has(.lines) { display: block; }
  td:not(:first-child)::before { content: attr(data-label); flex: none; max-width: 45vw; overflow-wrap: anywhere; color: var(--soft); font-size: 12px; }
}
`;
