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
h1 { margin: 0 0 14px; font-size: 20px; }
h1 small, .dim, figcaption small { color: var(--dim); font-size: 12px; font-weight: 400; }
h2 { margin: 0 0 10px; font-size: 16px; }
p { margin: 6px 0; }
section { margin-bottom: 14px; padding: 16px 18px; min-width: 0; background: var(--card);
          border: 1px solid var(--line); border-radius: 10px; }
button { padding: 0; border: 0; background: none; color: inherit; font: inherit; cursor: pointer; }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(440px, 100%), 1fr)); gap: 0 14px;
        align-items: start; }

#verdict h2 { margin: 0; color: var(--accent); font-size: 22px; }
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
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 8px; border-bottom: 1px solid var(--line); text-align: right; white-space: nowrap; }
th { position: sticky; top: 0; z-index: 1; background: var(--card); color: var(--dim); font-size: 12px; }
th[aria-sort] { color: var(--accent); }
th[aria-sort=descending] button::after { content: " \2193"; }
th[aria-sort=ascending] button::after { content: " \2191"; }
.text { max-width: min(340px, 40vw); overflow: hidden; text-align: left; text-overflow: ellipsis; }
td:first-child { position: sticky; left: 0; padding-left: calc(8px + var(--depth, 0) * 14px); background: inherit;
                 font-weight: 600; }
tbody tr { background: var(--card); }
tbody tr:hover { background-color: var(--hover); }
td.bar { min-width: 110px;
         background: linear-gradient(90deg, hsl(var(--hue) var(--pale)) var(--bar), transparent 0)
                     left center / 100% 68% no-repeat; }
pre { margin: 4px 0 10px; overflow: auto; font-size: 12px; }

.flame { position: relative; height: calc(var(--levels) * 24px); overflow: hidden; }
.flame button { position: absolute; top: calc(var(--depth) * 24px); height: 23px; overflow: hidden;
                box-shadow: inset -1px 0 var(--card); border-radius: 3px; background: hsl(var(--hue) var(--pale));
                font-size: 12px; text-align: left; text-indent: 5px; text-overflow: ellipsis; white-space: nowrap; }
.flame button:hover { filter: brightness(1.1); }
.flame .above { opacity: .55; }

.histograms { display: grid; grid-template-columns: repeat(auto-fill, minmax(250px, 1fr)); gap: 14px 22px; }
figure { margin: 0; min-width: 0; }
figcaption b { display: block; overflow: hidden; font-size: 13px; text-overflow: ellipsis; white-space: nowrap; }
svg { display: block; width: 100%; overflow: visible; }
.pair svg { max-width: 760px; }
svg text { fill: var(--dim); font-size: 10px; text-anchor: middle; }
svg text.left { text-anchor: end; }
svg text.name { fill: var(--text); text-anchor: start; }
svg rect, svg circle { fill: hsl(var(--hue) var(--fill)); }
svg line { stroke: var(--line); }
svg .guide { fill: none; stroke: var(--text); stroke-dasharray: 4 3; opacity: .6; }
)css";

}  // namespace brickprof::inline v1::detail::html
