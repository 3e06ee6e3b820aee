/** The style of the screen on which a page is pointed at. */
export const POINTING_STYLE = `
#address { overflow-wrap: anywhere; }
.switch { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; }
.switch > b { font-weight: 600; margin-right: 4px; }
.switch > span { margin-left: auto; color: var(--soft); } .switch > span button { color: var(--ink); margin-left: 4px; }
#tools button { padding: 4px 12px; border-radius: 99px; font-size: 13px; }
.switch [aria-pressed=true] { color: var(--card); background: var(--accent); border-color: var(--accent); }
#picker { display: grid; grid-template-columns: minmax(0, 1fr) 330px; gap: 16px 20px; }
#hint { margin: 8px 0; } #keys { display: block; margin-top: 6px; }
#picker iframe { height: max(380px, 62vh); }
#picks { display: grid; gap: 14px; align-content: start; grid-template-columns: minmax(0, 1fr); }
#picks h3 { margin-bottom: 4px; }
#picks :is(input, select, button) { padding: 4px 8px; } #picks button { min-width: 28px; }
#lists { display: grid; gap: 4px; grid-template-columns: minmax(0, 1fr); }
#lists button { text-align: left; font-weight: 400; font-size: 13px; overflow: hidden; text-overflow: ellipsis; }
#lists [aria-pressed=true] { border-color: var(--accent); box-shadow: inset 4px 0 var(--accent); padding-left: 12px; background: color-mix(in srgb, var(--accent) 10%, transparent); }
.column { display: grid; grid-template-columns: minmax(0, 1fr) auto auto auto; gap: 2px 4px; margin-bottom: 8px; }
.column small { grid-column: 1 / -1; white-space: nowrap; overflow: hidden; text-overflow: ellipsis; }
.lacking { color: var(--warn); font-weight: 500; }
.picked { display: flex; justify-content: space-between; align-items: center; gap: 8px; margin-bottom: 6px; overflow-wrap: anywhere; }
#row-list { max-height: 420px; overflow: auto; } #row-list .scroll { overflow: visible; } #row-list th { position: sticky; top: 0; }
#row-list td > div { overflow-wrap: anywhere; min-width: 4em; } #row-list .number > div { min-width: 0; }
@media (max-width: 900px) { #picker { grid-template-columns: minmax(0, 1fr); } .switch > span { margin-left: 0; } }
@media (max-width: 720px) { #row-list { position: relative; } #row-list td > div { min-width: 0; } }
`;
