/** The console's only style sheet, served at `/style.css`. */
export const STYLE_SHEET = /* css */ `
:root {
  --ink: #1d2422; --muted: #5b6460; --line: #e2e0d8; --edge: #8d938f; --paper: #f6f5f1;
  --green: #14594a; --green-pale: #e1f0ea; --amber: #7a4e00; --amber-pale: #fcf0d6; --gold: #b97f14;
  --red: #9c2a22; --red-pale: #fbe6e3; --grey-pale: #ecebe5;
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--paper); color: var(--ink); font: 15px/1.5 Inter, system-ui, sans-serif; overflow-wrap: anywhere; }
main { max-width: 1080px; margin: 0 auto; padding: 28px 20px 64px; }
a { color: var(--green); }
h1 { margin: 0; font-size: 26px; line-height: 1.25; letter-spacing: -0.01em; }
h2 { margin: 0 0 8px; font-size: 16px; }
p { margin: 8px 0; }
b { font-weight: 600; }
small { display: block; color: var(--muted); font-size: 13px; font-weight: 400; }
h2, .sum { word-spacing: 0.05em; }
h2 small, .sum small { display: inline-block; }
code { font-size: 12.5px; font-weight: 600; }
summary { color: var(--muted); font-size: 13px; line-height: 24px; cursor: pointer; }
:focus-visible { outline: 3px solid #2b7fff; outline-offset: 2px; }
.typed { white-space: pre-line; unicode-bidi: isolate; }

/* The frame */
.top { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: 0 16px; min-height: 54px; padding: 0 20px; background: #fff; border-bottom: 1px solid var(--line); }
.top form { display: flex; gap: 10px; align-items: center; color: var(--muted); font-size: 14px; }
.brand { padding: 12px 0; font: 600 19px/30px Georgia, serif; text-decoration: none; }
.skip { position: absolute; top: -50px; padding: 8px 12px; background: #fff; }
.skip:focus { top: 6px; }
.tabs { display: flex; flex-wrap: wrap; gap: 0 20px; margin-bottom: 20px; border-bottom: 1px solid var(--line); }
.tabs a { margin-bottom: -1px; padding: 8px 0; border-bottom: 2px solid transparent; color: var(--muted); font-size: 14px; font-weight: 500; text-decoration: none; white-space: nowrap; }
.tabs a:hover { color: var(--ink); }
.tabs [aria-current="page"] { border-color: var(--green); color: var(--ink); }
.top .tabs { flex: 1; gap: 0 16px; margin: 0 0 0 8px; border: 0; }
.top .tabs a { padding: 16px 0; }
.heading { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: 8px 16px; margin-bottom: 16px; }
.heading:has(+ .tabs) { margin-bottom: 6px; }
.eyebrow { margin: 0 0 2px; color: var(--muted); font-size: 13px; }
.lead { margin: 0 0 20px; color: var(--muted); }
.sum { margin: 2px 0 0; font-size: 20px; font-weight: 600; }
.columns { display: grid; grid-template-columns: minmax(0, 1fr) 310px; gap: 0 20px; }
.narrow { max-width: 560px; }
.narrow h1 { margin-bottom: 8px; }

/* Cards and notices */
.card { display: block; margin: 0 0 16px; padding: 16px 20px; background: #fff; border: 1px solid var(--line); border-radius: 10px; }
.card > p:first-child { margin-top: 0; }
.card > :last-child { margin-bottom: 0; }
.empty { padding: 28px 20px; color: var(--muted); text-align: center; }
.note { margin: 0 0 16px; padding: 10px 14px; background: var(--amber-pale); border-radius: 8px; }
.fault { background: var(--red-pale); color: var(--red); font-weight: 500; }
.badge { padding: 3px 10px; border-radius: 99px; background: var(--grey-pale); color: var(--muted); font-size: 12.5px; font-weight: 600; letter-spacing: 0; vertical-align: middle; white-space: nowrap; }
.good { background: var(--green-pale); color: var(--green); }
.open { background: var(--amber-pale); color: var(--amber); }
.bad { background: var(--red-pale); color: var(--red); }
.verdict { border-left: 4px solid currentColor; }
.verdict > :not(h2) { color: var(--ink); }
.pass { color: var(--green); } .review { color: var(--amber); } .block { color: var(--red); }
.change { display: grid; grid-template-columns: 84px 1fr; align-items: start; gap: 10px; margin-top: 10px; }
.change .badge { text-align: center; }
.evidence { margin-top: 10px; padding-top: 8px; border-top: 1px solid var(--line); }
.exchange { margin-top: 4px; text-align: right; }
.plain { margin: 0; padding: 0; list-style: none; }
dt { color: var(--muted); font-size: 13px; }
dd { margin: 0 0 10px; }
.stuck { display: grid; grid-template-columns: minmax(0, 1fr) 340px; gap: 0 32px; }
.stuck h2 { margin: 0; }
.stuck > :last-child > p { margin-top: 0; color: var(--muted); font-size: 14px; }

/* Lists and tables */
.rows { padding-block: 0; list-style: none; }
.rows li { display: grid; grid-template-columns: minmax(0, 5fr) minmax(0, 4fr) 150px; gap: 4px 20px; padding: 12px 0; }
.rows li + li { border-top: 1px solid var(--line); }
.rows a, .stuck h2 a { color: var(--ink); font-weight: 600; text-decoration: none; }
.rows a:hover, .stuck h2 a:hover { color: var(--green); text-decoration: underline; }
.rows .badge + small { margin-top: 3px; }
.pairs li { grid-template-columns: minmax(0, 1fr) auto; align-items: center; }
.found { margin: 8px 0 0; padding: 0; border-bottom: 1px solid var(--line); }
.found li { padding: 8px 0; }
section:has(> .rows, > .empty) { margin-bottom: 28px; }
table { width: 100%; border-collapse: collapse; }
th { color: var(--muted); font-size: 13px; font-weight: 500; text-align: left; }
td, th { padding: 6px 0; vertical-align: top; }
.lines tbody tr { border-block: 1px solid var(--line); }
tfoot th, tfoot td { padding: 3px 0 0; text-align: right; vertical-align: baseline; }
.figure { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
table .figure { padding-left: 18px; }
.lines .figure { width: 1%; }
.total > * { color: var(--ink); font-size: 15px; font-weight: 600; }

.pairs .inline { align-items: center; }
.cells { display: flex; flex-wrap: wrap; gap: 0 14px; color: var(--muted); font-size: 13px; }
.cells b, .cells ins { color: var(--ink); font-weight: 500; }
.cells del, .cells ins { padding: 0 3px; border-radius: 3px; }
.cells del { background: var(--red-pale); color: var(--red); }
.cells ins { background: var(--green-pale); text-decoration: none; }

/* Steps in order: signatures, and the timeline */
.chain { margin: 0; padding: 0; list-style: none; counter-reset: step; }
.chain li { position: relative; padding-left: 34px; counter-increment: step; }
.chain li + li { margin-top: 10px; }
.chain li::before { content: counter(step); position: absolute; left: 0; width: 24px; height: 24px; border-radius: 50%; background: var(--grey-pale); color: var(--muted); font-size: 12px; font-weight: 600; line-height: 24px; text-align: center; }
.chain .signed::before { content: "✓"; background: var(--green); color: #fff; }
.chain [aria-current="step"] { font-weight: 600; }
.chain [aria-current="step"]::before { background: var(--amber-pale); color: var(--amber); box-shadow: 0 0 0 1.5px var(--gold); }
.timeline { list-style: none; }
.timeline li { position: relative; display: flex; justify-content: space-between; gap: 0 16px; margin-left: 5px; padding: 0 0 12px 20px; border-left: 1px solid var(--line); }
.timeline li:last-child { padding-bottom: 0; border-color: transparent; }
.timeline li::before { content: ""; position: absolute; top: 6px; left: -6px; width: 9px; height: 9px; border: 1px solid var(--edge); border-radius: 50%; background: #fff; }
.timeline .person { font-weight: 600; }
.timeline .person::before { border-color: var(--green); background: var(--green); }
time { color: var(--muted); font-size: 13px; font-weight: 400; white-space: nowrap; }

/* Charts */
.bar { display: block; width: 100%; height: 18px; border-radius: 4px; background: var(--grey-pale); }
.committed { --swatch: var(--green); } .reserved { --swatch: var(--gold); } .available { --swatch: var(--grey-pale); } .over { --swatch: var(--red); }
rect { fill: var(--swatch); }
.legend { display: flex; flex-wrap: wrap; gap: 4px 40px; margin-top: 12px; }
.legend dt::before { content: ""; display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 2px; background: var(--swatch); }
.legend dd { margin: 0; font-weight: 600; }
.share { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 4px; margin-bottom: 12px; }
.share .bar { height: 8px; }
.chart tbody th { width: 30%; padding-right: 12px; color: var(--ink); font-size: 14px; font-weight: 400; }
.chart tbody > * > * { vertical-align: middle; }
.chart .bar { background: none; }
.chart .figure { width: 120px; }

/* Reviews */
.sample li:has(.findings) { grid-template-columns: repeat(auto-fit, minmax(240px, 1fr)); align-items: start; }
.findings p { margin: 6px 0 0; }
.findings small { margin-top: 4px; }
.sum + .bar { height: 8px; margin-top: 8px; }
.weeks .figure { padding-left: 8px; }
.weeks tbody tr { border-top: 1px solid var(--line); font-size: 14px; }
.weeks tbody th { vertical-align: middle; white-space: nowrap; }
section.stage { margin-bottom: 16px; }
.stage h2 { margin-bottom: 4px; }
.stage li:last-child { padding-bottom: 0; }

/* Operations */
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(280px, 1fr)); gap: 0 20px; }
.clauses tbody { border-top: 1px solid var(--line); font-size: 14px; }
.clauses tbody th { padding-top: 12px; color: var(--ink); font-size: 14px; font-weight: 400; }
.clauses tbody tr:last-child td { padding-bottom: 12px; }

/* Forms */
label { display: block; color: var(--muted); font-size: 13px; }
input, select, textarea { display: block; width: 100%; min-height: 38px; padding: 7px 10px; border: 1px solid var(--edge); border-radius: 6px; background: #fff; color: var(--ink); font: 15px/1.4 Inter, system-ui, sans-serif; }
label > * { margin-top: 3px; }
label + small { margin-top: 8px; }
input:focus-visible, select:focus-visible, textarea:focus-visible { outline-offset: -1px; }
textarea { resize: vertical; }
fieldset { min-width: 0; margin: 0; padding: 0; border: 0; }
legend { margin-bottom: 6px; padding: 0; font-weight: 500; }
.fields > :not(h2, [type="hidden"]) { margin-top: 10px; }
.choice { display: flex; gap: 10px; align-items: center; margin-bottom: 6px; padding: 9px 12px; border: 1px solid var(--line); border-radius: 8px; color: var(--ink); font-size: 15px; cursor: pointer; }
.choice:has(:checked) { border-color: var(--green); background: var(--green-pale); }
.choice input { flex: none; width: 18px; min-height: 18px; margin: 0; accent-color: var(--green); }
.drop input { padding: 44px 20px; border-style: dashed; background: var(--paper); }
::file-selector-button { margin-right: 12px; padding: 8px 16px; border: 1px solid var(--edge); border-radius: 6px; background: #fff; font: inherit; }
.line { position: relative; padding: 12px 0 16px; border-top: 1px solid var(--line); }
.line:last-of-type { padding-bottom: 0; }
.line > p { margin: 0 72px 8px 0; }
.line > .link { position: absolute; top: 10px; right: 0; }
.line details { margin-top: 6px; }
.grid { display: grid; grid-template-columns: repeat(6, minmax(0, 1fr)); gap: 8px 10px; }
.halves { display: grid; grid-template-columns: repeat(auto-fill, minmax(200px, 1fr)); gap: 10px; }
.source textarea { font: 13px/1.5 ui-monospace, monospace; white-space: pre; overflow-wrap: normal; }
.grid .supplier { grid-column: span 2; }
.grid .description { grid-column: 1 / -1; }
button, .button { display: inline-block; padding: 8px 16px; border: 1px solid var(--green); border-radius: 6px; background: var(--green); color: #fff; font: inherit; font-size: 14px; font-weight: 600; text-align: center; text-decoration: none; cursor: pointer; overflow-wrap: normal; }
button:hover, .button:hover { filter: brightness(0.95); }
.quiet { border-color: #c9c8c0; background: #fff; color: var(--ink); font-weight: 500; }
.danger { border-color: var(--red); background: #fff; color: var(--red); }
.link { padding: 2px 0; border: 0; background: none; color: var(--green); font-weight: 500; text-align: left; text-decoration: underline; }
.small, .top button { padding: 5px 12px; }
.inline, .actions { display: flex; gap: 8px; align-items: end; }
.pairs form button { flex: 0 0 92px; }
.inline > label { flex: 1; }
.actions, p.inline { flex-wrap: wrap; margin-bottom: 0; }
.actions > * { flex: 1; white-space: nowrap; }
.actions > .wide { flex-basis: 100%; padding: 10px; font-size: 15px; }
.picks { display: grid; gap: 8px; }
.picks > * { padding: 10px 16px; border: 1px solid var(--line); border-radius: 8px; background: #fff; color: var(--ink); font-size: 15px; font-weight: 600; text-align: left; text-decoration: none; }
.picks > :hover { border-color: var(--green); filter: none; }

.origin { margin-top: 10px; }
.origin + .origin { padding-top: 10px; border-top: 1px solid var(--line); }
.origin p { margin: 4px 0; }
small.documents a { display: inline-block; margin-right: 10px; color: var(--green); font-weight: 400; text-decoration: underline; line-height: 24px; }
.filters { display: grid; grid-template-columns: repeat(auto-fit, minmax(140px, 1fr)); gap: 10px; align-items: end; }
.rivals tbody th { padding-top: 12px; color: var(--ink); font-size: 15px; font-weight: 600; }
.price { width: 130px; }
.price input { text-align: right; }

@media (max-width: 1430px) {
  .top .tabs { order: 1; flex-basis: 100%; margin: 0; }
  .top .tabs a { padding: 6px 0 8px; }
  .top .small { margin-left: auto; }
}
@media (max-width: 760px) {
  main { padding: 18px 12px 40px; }
  h1 { font-size: 22px; }
  .top { gap: 0 6px; padding: 0 12px; }
  .brand { font-size: 17px; }
  .top .small, .top button { padding-inline: 9px; font-size: 13px; }
  .top .tabs { gap: 0 13px; }
  .top .tabs a { font-size: 13px; }
  .top form span { display: none; }
  .columns, .stuck { grid-template-columns: minmax(0, 1fr); }
  .card { padding-inline: 14px; }
  .rows:not(.pairs) li { grid-template-columns: minmax(0, 1fr) auto; }
  .rows:not(.pairs) li > :first-child { grid-column: 1 / -1; }
  .pairs li:has(form) { grid-template-columns: minmax(0, 1fr); gap: 8px; }
  .lines tr { display: flex; flex-wrap: wrap; justify-content: end; align-items: baseline; }
  .lines td:first-child { flex-basis: 100%; padding-bottom: 0; }
  .lines thead th:first-child { flex: 1; }
  .lines .figure { width: auto; min-width: 27%; padding-left: 10px; }
  .lines tbody tr + tr { border-top: 0; }
  .rivals tbody th { flex: 1; }
  .chart tbody th { width: 44%; font-size: 13px; }
  .chart .figure { width: 1%; padding-left: 10px; }
  .legend > * { display: flex; flex-basis: 100%; justify-content: space-between; }
  .timeline li { flex-direction: column; }
  .grid { grid-template-columns: repeat(2, minmax(0, 1fr)); }
  /* A smaller font makes an iPhone zoom in on the field. */
  input, select, textarea { font-size: 16px; }
  .actions > * { padding-block: 11px; }
}
`;
