#include <dbn/detail/report/page.hpp>

namespace dbn::page {
namespace {

// A mark's class sets --c, its colour: c0 to c9 for classes, q0 to q4 for rising values.
Html style_sheet() {
  return markup(R"(
:root { color-scheme: light dark; --page: #f4f5f8; --card: #fff; --ink: #1b2130; --soft: #626b7f;
  --line: #e2e5ec; --well: #f1f3f7; --blue: 47 111 222; --amber: 232 119 34; --c: rgb(var(--blue)) }
@media (prefers-color-scheme: dark) { :root { --page: #0e1118; --card: #171b25; --ink: #e6e9f0;
  --soft: #98a1b5; --line: #2a3040; --well: #1f2431; --blue: 96 156 255; --amber: 255 150 70 } }
.c0 { --c: rgb(var(--blue)) } .c1 { --c: rgb(var(--amber)) } .c2 { --c: #1fa971 } .c3 { --c: #e0445c }
.c4 { --c: #9668e0 } .c5 { --c: #a8764c } .c6 { --c: #ec7cc4 } .c7 { --c: #d4b015 }
.c8 { --c: #1bb5cc } .c9 { --c: #8aad2a } .other { --c: #8b93a5 }
.q0 { --c: #6247c9 } .q1 { --c: #2f86d6 } .q2 { --c: #1fae9a } .q3 { --c: #8fbf35 } .q4 { --c: #f0a818 }
* { box-sizing: border-box }
body { margin: 0 auto; padding: 0 20px 40px; max-width: 1120px; background: var(--page);
  color: var(--ink); font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif;
  font-variant-numeric: tabular-nums; overflow-wrap: anywhere; print-color-adjust: exact }
header { padding: 40px 4px 4px }
header > small { color: var(--c); font-weight: 700; letter-spacing: .12em; text-transform: uppercase }
h1 { margin: 2px 0; font-size: 2.1rem; line-height: 1.2; letter-spacing: -.02em }
h2 { margin: 0; font-size: 1.25rem; letter-spacing: -.01em }
h3 { margin: 0; font-size: .95rem; color: var(--ink) }
p { margin: 2px 0 0; color: var(--soft) }
.remark { margin-top: 14px; padding: 8px 14px; border-radius: 8px; background: var(--well) }
nav { display: flex; flex-wrap: wrap; gap: 2px 18px; margin-top: 14px }
nav a { color: var(--c); text-decoration: none; font-weight: 500 }
section, .headlines > div { background: var(--card); border: 1px solid var(--line); border-radius: 14px }
section { margin-top: 16px; padding: 22px 26px 26px; break-inside: avoid }
.headlines { display: flex; flex-wrap: wrap; gap: 16px; margin-top: 16px; color: var(--soft); font-size: .85rem }
.headlines > div { flex: 1 1 150px; padding: 14px 18px }
.headlines b { display: block; color: var(--ink); font-size: 1.7rem; line-height: 1.25 }
.panels { display: flex; flex-wrap: wrap; gap: 22px 32px; margin-top: 18px }
figure { flex: 1 1 290px; min-width: 0; margin: 0 }
figure:has(> .chart) { flex-basis: 220px } figure:has(.matrix) { flex: 0 1 auto }
figcaption { margin-bottom: 8px; color: var(--soft); font-size: .85rem }
svg { display: block; width: 100%; font-size: 11px; fill: var(--soft); overflow: visible }
path, polyline { vector-effect: non-scaling-stroke }
.chart, .map { padding: 22px 10px 32px } .chart > svg { height: 130px }
.map { max-width: 800px; margin: auto } .map > svg { aspect-ratio: 3 / 2 }
.grid { stroke: var(--line) } .guide { stroke: var(--soft); stroke-dasharray: 4 4 }
.curve, .dots { fill: none; stroke: var(--c); stroke-width: 2; stroke-linecap: round; stroke-linejoin: round }
.dots { stroke-opacity: .7 } .bars { fill: var(--c); fill-opacity: .8 }
.tag { fill: var(--ink); stroke: var(--card); stroke-width: 4; stroke-linejoin: round;
  paint-order: stroke; font-size: 15px; font-weight: 700 }
.diagram { margin: auto; text-anchor: middle }
.diagram rect { fill: var(--c); fill-opacity: .14; stroke: var(--c); stroke-width: 1.5 }
.diagram path { fill: var(--soft); fill-opacity: .14 }
.diagram .skip { fill: none; stroke: var(--soft); stroke-opacity: .25; stroke-width: 7 }
.diagram .loop { fill: none; stroke: var(--c); stroke-width: 1.5 }
.diagram .name { fill: var(--ink); font-size: 13px; font-weight: 700 }
.legend, .chips { display: flex; flex-wrap: wrap; gap: 4px; font-size: .85rem }
.legend { justify-content: center; gap: 2px 16px; margin-top: 8px }
.legend > span::before { content: ""; display: inline-block; width: 10px; height: 10px;
  margin-right: 6px; border-radius: 50%; background: var(--c) }
.chips > span { padding: 1px 8px; border-radius: 6px; background: rgb(var(--hue, var(--blue)) / var(--v)) }
.units { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(300px, 100%), 1fr));
  gap: 0 28px; margin: 0; padding: 0 }
.units li { display: flex; align-items: start; padding: 8px 0; border-top: 1px solid var(--line) }
.units small { flex: 0 0 2.6em; padding-top: 2px; color: var(--soft) }
.up { --hue: var(--amber) } .down { --hue: var(--blue) }
.images { display: grid; grid-template-columns: repeat(auto-fill, minmax(52px, 1fr)); gap: 4px;
  text-align: center; color: var(--soft); font-size: .8rem }
.images > span { display: grid; gap: 2px; align-content: start; margin-bottom: 6px }
img { display: block; width: 100%; border-radius: 4px; background: var(--well); image-rendering: pixelated }
.raster img { height: 110px; margin-bottom: 8px }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-size: .85rem; overflow-wrap: normal }
th { font-weight: 500; color: var(--soft) }
.rows { width: 100% }
.rows th, .rows td { padding: 5px 0 5px 14px; border-bottom: 1px solid var(--line); text-align: right }
.rows th:first-child { padding-left: 0; text-align: left }
.rows td:has(> p), .rows:has(.chips) th { text-align: left }
.rows p { margin: 0; color: var(--ink); overflow-wrap: anywhere }
.rows td:has(> small) { white-space: nowrap } .rows small { color: var(--soft); font-size: inherit }
.meter { display: block; padding: 0 6px; border-radius: 4px; min-width: 70px; background:
  linear-gradient(90deg, rgb(var(--blue) / .25) calc(100% * var(--v)), var(--well) 0) }
.matrix { border-collapse: separate; border-spacing: 2px; font-size: .8rem; text-align: center }
.matrix td { width: 42px; min-width: 24px; height: 28px; border-radius: 4px;
  background: rgb(var(--hue) / var(--v)) }
.matrix td:empty { background: var(--well) } .matrix th { padding: 0 4px; white-space: nowrap }
.matrix th:first-child { text-align: right }
.turned th { vertical-align: bottom } .turned bdi { writing-mode: vertical-rl; rotate: 180deg }
dl { margin: 0; font: .8rem/1.6 ui-monospace, Menlo, Consolas, monospace; color: var(--soft) }
dl > div { display: flex; gap: 16px; break-inside: avoid } dd { margin: 0 }
dt { flex: none; min-width: 7em; max-width: 75% } .set { color: var(--ink); font-weight: 700 }
.keys { columns: 220px; column-gap: 32px; column-rule: 1px solid var(--line) }
.keys > div { justify-content: space-between }
@media (max-width: 600px) { body { padding: 0 10px 20px } section { padding: 16px 14px }
  h1 { font-size: 1.6rem } .headlines { gap: 10px } .map > svg { aspect-ratio: 1 }
  .tag { font-size: 12px } .map .dots { stroke-width: 4px !important } }
)");
}

}  // namespace

std::string Page::source() const {
  Html figures, links, body;
  for (const Headline& one : headlines) {
    figures += markup("<div>{}<b>{}</b>{}</div>\n", one.name, one.value, one.detail);
  }
  for (const Section& one : sections) {
    if (one.body.empty()) continue;
    links += markup("<a href='#{}'>{}</a>", one.title, one.title);
    body += markup("<section id='{}'><h2>{}</h2><p>{}</p>\n{}</section>\n", one.title, one.title,
                   one.lead, one.body);
  }
  return markup(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
<style>{}</style></head>
<body><header><small>Deepbelief report</small><h1>{}</h1><p>{}</p><nav>{}</nav></header>
<main><div class="headlines">{}</div>
{}</main></body></html>
)",
                title, style_sheet(), name_of(title), subtitle, links, figures, body)
      .source();
}

}  // namespace dbn::page
