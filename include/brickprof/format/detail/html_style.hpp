#pragma once
/// \file
/// The HTML report's style sheet.

#include <string_view>

namespace brickprof::inline v1::detail::html {

inline constexpr std::string_view style = R"css(
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --text: #1b2230; --dim: #5d6778; --line: #e0e4ea; --hover: #f0f3f8;
  --accent: #2f66d0; --note: #2f66d0; --warning: #a35c00; --critical: #c22f3a;
  --fill: 62% 56%; --pale: 70% 82%;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #11141a; --card: #1a1f28; --text: #e4e8ef; --dim: #98a2b3; --line: #2d3442; --hover: #232a36;
    --accent: #7aa7ff; --note: #7aa7ff; --warning: #f0b04d; --critical: #ff7f87;
    --fill: 58% 60%; --pale: 38% 33%;
  }
}
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 24px; max-width: 1280px; background: var(--page); color: var(--text);
       font: 14px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0 260px 14px 0; font-size: 20px; }
h1 small, .dim, figcaption small { color: var(--dim); font-size: 12px; font-weight: 400; }
h2 { margin: 0 0 10px; font-size: 16px; }
p { margin: 6px 0; }
section { margin-bottom: 14px; padding: 16px 18px; min-width: 0; background: var(--card);
          border: 1px solid var(--line); border-radius: 10px; }
button { padding: 0; border: 0; background: none; color: inherit; font: inherit; cursor: pointer; }
[hidden], :is(tr, li, figure, details).out, .none table { display: none !important; }
.pair { display: flex; flex-wrap: wrap; gap: 0 14px; align-items: start; }
.pair section { flex: 1 1 440px; }
.pair #slow-steps { flex-basis: 600px; }

#filter { position: fixed; top: 18px; right: max(24px, 50% - 616px); z-index: 3; display: flex; gap: 8px;
          align-items: center; padding: 0 8px; border: 1px solid var(--line); border-radius: 8px;
          background: var(--card); box-shadow: 0 1px 4px #0002; }
#filter:focus-within { border-color: var(--accent); }
#filter input { flex: 1; width: 170px; padding: 6px 0; border: 0; outline: 0; background: none; color: inherit;
                font: inherit; }
#filter output { order: 1; color: var(--dim); font-size: 12px; }
.none::after { content: "No name here matches the filter."; color: var(--dim); font-size: 12px; }
.out { opacity: .2; }
.name { cursor: pointer; }
td .name, b .name { text-decoration: underline dotted var(--dim); text-underline-offset: 3px; }
#whole { position: fixed; inset: auto 0 0; z-index: 4; display: flex; align-items: start; padding-left: 16px;
         border-top: 2px solid var(--accent); background: var(--card); }
#whole p { flex: 1; max-height: 35vh; overflow: auto; font: 12px/1.5 ui-monospace, monospace; white-space: pre-wrap; }
#whole button { padding: 4px 16px; font-size: 20px; }
html { scroll-padding: 60px 0 38vh; }

#verdict h2 { margin: 0; color: var(--accent); font-size: 22px; }
.phase { padding-left: 10px; border-left: 3px solid var(--accent); }
.phase b { display: block; font-size: 15px; }
.facts { display: flex; flex-wrap: wrap; gap: 8px 36px; margin: 12px 0 0; }
.facts dt { color: var(--dim); font-size: 12px; }
.facts dd { margin: 0; font-size: 18px; font-weight: 600; }
#cautions { border-color: var(--warning); }

.findings { margin: 0; padding: 0; list-style: none; }
.findings li { display: grid; grid-template-columns: 76px 1fr auto; gap: 14px; align-items: baseline;
               padding: 8px 0; border-top: 1px solid var(--line); }
.findings p { margin: 0; }
.findings .advice { color: var(--dim); }
.severity { border: 1px solid; border-radius: 10px; font-size: 11px; font-weight: 600; text-align: center; }
.note { color: var(--note); } .warning { color: var(--warning); } .critical { color: var(--critical); }
.saving { text-align: right; white-space: nowrap; }

.scroll { max-height: 640px; overflow: auto; }
.wide::before { content: "Scroll sideways for more \2192"; position: sticky; left: 0; display: block;
                color: var(--dim); font-size: 11px; text-align: right; }
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 8px; border-bottom: 1px solid var(--line); text-align: right; white-space: nowrap; }
th { position: sticky; top: 0; z-index: 1; background: var(--card); color: var(--dim); font-size: 12px; }
th[aria-sort] { color: var(--accent); }
th[aria-sort=descending] button::after { content: " \2193"; }
th[aria-sort=ascending] button::after { content: " \2191"; }
.text { text-align: left; }
td.text div { width: max-content; max-width: min(520px, 42vw); white-space: normal; }
th:first-child { left: 0; z-index: 2; }
td:first-child { position: sticky; left: 0; padding-left: calc(8px + var(--depth, 0) * min(14px, 1.2vw));
                 background: inherit; font-weight: 600; }
tbody tr { background: var(--card); }
tbody tr:hover { background-color: var(--hover); }
td.share { min-width: 110px; background: left center / 100% 18px no-repeat; background-color: inherit;
           background-image: linear-gradient(90deg, hsl(var(--hue, 0) var(--pale)) var(--bar, 0%), transparent 0); }
pre { margin: 4px 0 10px; overflow: auto; font-size: 12px; }

.flame { position: relative; min-width: 720px; height: calc(var(--levels) * 24px); overflow: hidden; }
.flame button { position: absolute; top: calc(var(--depth) * 24px); height: 23px; overflow: hidden;
                box-shadow: inset -1px 0 var(--card); border-radius: 3px; background: hsl(var(--hue) var(--pale));
                font-size: 12px; text-align: left; text-indent: 5px; white-space: nowrap; }
.flame button:focus-visible { outline-offset: -2px; }
.flame button:hover { filter: brightness(1.1); }
.flame .above:not(.out) { opacity: .55; }

.histograms { display: grid; grid-template-columns: repeat(auto-fill, minmax(250px, 1fr)); gap: 14px 22px;
              align-items: end; }
figure { margin: 0; min-width: 0; }
figcaption b { display: block; font-size: 13px; }
svg { display: block; width: 100%; overflow: visible; }
.pair table { font-size: 12px; }
.pair :is(th, td:not(:first-child)) { padding-inline: 5px; }
.pair th:first-child { padding-left: 8px; }
.pair svg { margin: 0 auto 8px; max-width: 560px; }
svg text { fill: var(--dim); font-size: 10px; text-anchor: middle; }
.pair svg text { font-size: 9.5px; }
svg text.axis { font-weight: 600; }
svg text.brick { fill: var(--text); stroke: var(--card); stroke-width: 2px; paint-order: stroke; text-anchor: start;
                 pointer-events: none; }
svg text.left { text-anchor: end; }
svg rect, svg circle { fill: hsl(var(--hue) var(--fill)); }
svg .ring { fill: none; stroke: hsl(var(--hue) var(--fill)); }
svg line { stroke: var(--line); pointer-events: none; }
svg .leader { stroke: var(--dim); stroke-width: .4; }
svg .guide { stroke: var(--text); stroke-dasharray: 4 3; opacity: .6; }
svg .all { stroke-dasharray: 1 2; }

@media (max-width: 640px) {
  body { padding: 12px 8px; }
  h1 { margin-right: 0; }
  h1 small { display: block; }
  section { padding: 12px; }
  #filter { position: sticky; top: 6px; margin-bottom: 12px; }
  #filter input { font-size: 16px; }
  table { font-size: 12px; }
  th, td { padding-inline: 5px; }
  td.text div { max-width: 34vw; }
  td:first-child .name { word-break: break-all; }
  td.share { min-width: 56px; }
  .share:last-child { position: sticky; right: 0; box-shadow: -3px 0 3px -2px var(--dim); }
  th.share:last-child { z-index: 2; }
  .facts { gap: 8px 22px; }
  .findings li { grid-template-columns: 76px 1fr; gap: 4px; }
  .findings li > div:not(.saving) { grid-area: 2 / 1 / 3 / 3; }
  .saving p { display: inline; margin-left: 6px; }
  .pair svg text { font-size: 11px; }
}
)css";

}  // namespace brickprof::inline v1::detail::html
