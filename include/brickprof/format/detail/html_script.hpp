#pragma once
/// \file
/// The HTML report's script. It sorts, filters and zooms what is already on the page, and makes no markup.

#include <string_view>

namespace brickprof::inline v1::detail::html {

inline constexpr std::string_view script = R"js(
"use strict";

function sortBy(head) {
  const table = head.closest("table");
  const isText = head.classList.contains("text");
  const order = head.getAttribute("aria-sort");
  const rising = order ? order === "descending" : isText;
  for (const other of head.parentNode.children) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", rising ? "ascending" : "descending");

  const compare = isText ? new Intl.Collator("en", {numeric: true}).compare : (a, b) => a - b;
  const rows = Array.from(table.tBodies[0].rows, row => {
    const cell = row.cells[head.cellIndex];
    return {row, key: isText ? cell.textContent : cell.dataset.value};
  });
  // What was not measured comes last in both directions.
  rows.sort((a, b) => !a.key || !b.key ? !a.key - !b.key : (rising ? 1 : -1) * compare(a.key, b.key));
  for (const {row} of rows) table.tBodies[0].append(row);
}

for (const {parentNode: head} of document.querySelectorAll("th button")) {
  head.addEventListener("click", () => sortBy(head));
}

// Frames are in depth-first order, so a frame's ancestors lie before it and its descendants right after.
const frames = Array.from(document.querySelectorAll(".flame button"), element => ({
  element,
  labels: [element.textContent, element.dataset.brief, element.dataset.tiny].filter(Boolean),
  left: parseFloat(element.style.left),
  width: parseFloat(element.style.width),
  depth: Number(element.style.getPropertyValue("--depth")),
}));

// A name that was cut could read like another, so a frame shows the longest form that fits, or none.
const ruler = document.createElement("canvas").getContext("2d");
function labelFrames() {
  if (frames.length === 0) return;
  const {fontSize, fontFamily} = getComputedStyle(frames[0].element);
  ruler.font = `${fontSize} ${fontFamily}`;
  const pixels = frames[0].element.parentNode.clientWidth / 100;
  for (const {element, labels} of frames) {
    if (element.hidden) continue;
    const room = parseFloat(element.style.width) * pixels - 7;
    const label = room > 0 && labels.find(each => ruler.measureText(each).width <= room) || "";
    if (element.textContent !== label) element.textContent = label;
  }
}

function place({element}, left, width, isAbove) {
  element.hidden = false;
  element.style.left = left + "%";
  element.style.width = width + "%";
  element.classList.toggle("above", isAbove);
}

function zoomTo(index) {
  const focus = frames[index];
  for (const frame of frames) frame.element.hidden = true;
  for (let at = index, depth = focus.depth; at-- > 0;) {
    if (frames[at].depth >= depth) continue;
    depth = frames[at].depth;
    place(frames[at], 0, 100, true);
  }
  for (let at = index; at === index || frames[at]?.depth > focus.depth; ++at) {
    place(frames[at], 100 * (frames[at].left - focus.left) / focus.width, 100 * frames[at].width / focus.width, false);
  }
  labelFrames();
}

frames.forEach(({element, labels}, index) => {
  element.setAttribute("aria-label", labels[0] ?? "");
  element.addEventListener("click", () => zoomTo(index));
});

function fit() {
  labelFrames();
  const lists = Array.from(document.querySelectorAll(".scroll"), list => [list, list.scrollWidth > list.clientWidth + 1]);
  for (const [list, isWide] of lists) list.classList.toggle("wide", isWide);
}
fit();
addEventListener("resize", fit);

// A tooltip needs a mouse. A key or a finger gets the same text at the foot of the window.
const whole = document.getElementById("whole");
function showWhole({target}) {
  const owner = target.closest?.(".name, .flame button, circle, rect");
  if (!owner) return;
  whole.firstChild.textContent = owner.getAttribute("title") ?? owner.textContent;
  whole.hidden = false;
}
document.addEventListener("focusin", event => {
  if (event.target.matches?.(":focus-visible")) {
    whole.hidden ||= !whole.contains(event.target);
    showWhole(event);
  }
});
document.addEventListener("click", event => {
  whole.hidden ||= !event.target.closest?.("#whole p");
  showWhole(event);
});
document.addEventListener("keydown", ({key}) => {
  if (key !== "Escape") return;
  whole.hidden = true;
  if (frames.length > 0) zoomTo(0);
});

// The filter looks at whole names, and at no numbers.
const wholeText = element =>
  Array.from(element.childNodes, node => node.getAttribute?.("title") ?? node.textContent).join("");
const filtered = [
  ["tbody tr", row => Array.from(row.querySelectorAll(".text div"), wholeText).join("\n")],
  [".findings li, figure", item => wholeText(item.querySelector("b"))],
  ["details", stack => wholeText(stack.firstChild)],
  [".flame button", frame => frame.title.split("\n")[0]],
  ["circle[tabindex]", dot => dot.textContent.slice(0, dot.textContent.lastIndexOf(": "))],
].flatMap(([selector, nameOf]) =>
  Array.from(document.querySelectorAll(selector), element => ({element, name: nameOf(element).toLowerCase()})));

const filter = document.getElementById("filter");
filter.hidden = false;
filter.addEventListener("input", ({target}) => {
  const words = target.value.toLowerCase().split(" ").filter(Boolean);
  let rows = 0;
  for (const {element, name} of filtered) {
    const isOut = element.classList.toggle("out", !words.every(word => name.includes(word)));
    if (!isOut && element.tagName === "TR") ++rows;
  }
  // A part keeps the rows that it is a part of.
  let depth = 0;
  for (const row of Array.from(document.querySelectorAll("tbody tr")).reverse()) {
    const own = Number(row.cells[0].style.getPropertyValue("--depth"));
    if (own < depth) row.classList.remove("out");
    if (!row.classList.contains("out")) depth = own;
  }
  for (const list of document.querySelectorAll(".scroll:has(table), .findings, .histograms")) {
    list.classList.toggle("none", !list.querySelector(":is(tbody tr, li, figure):not(.out)"));
  }
  filter.firstChild.textContent = words.length === 0 ? "" : rows === 1 ? "1 row" : `${rows} rows`;
  fit();
});
)js";

}  // namespace brickprof::inline v1::detail::html
