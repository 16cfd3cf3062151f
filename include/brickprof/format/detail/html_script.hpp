#pragma once
/// \file
/// The HTML report's script. It only sorts and zooms what is already on the page, and never parses a name.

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
  left: parseFloat(element.style.left),
  width: parseFloat(element.style.width),
  depth: Number(element.style.getPropertyValue("--depth")),
}));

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
}

frames.forEach(({element}, index) => element.addEventListener("click", () => zoomTo(index)));
document.addEventListener("keydown", ({key}) => {
  if (key === "Escape" && frames.length > 0) zoomTo(0);
});
)js";

}  // namespace brickprof::inline v1::detail::html
