// Marking an answer right, and choosing other words in a passage or a document.

import { $, call, element, length, server } from "./common.js";

const bar = $("#correction");
const words = $("#words");
const message = $("p", bar);
const texts = new WeakMap(); // for an element, where its text comes from: {question, origin, start}
let chosen = null; // {node, at}, where `at` counts UTF-16 units in the element's text
let opener = null;

export function allowCorrection(node, place) {
  node.classList.add("correctable");
  texts.set(node, place);
}

const save = ({ question, origin }, answer, start) => call("feedback", { question, answer, start, ...origin });

export function feedbackButtons(passage, answer, start) {
  if (!server.takes_feedback) return [];
  const outcome = element("span", { className: "outcome", role: "status" });
  const right = element("button", {}, "This is right");
  right.onclick = () =>
    save(texts.get(passage), answer, start).then(
      () => {
        outcome.textContent = "";
        Object.assign(right, { textContent: "✓ Saved", ariaDisabled: "true", onclick: null });
      },
      (error) => (outcome.textContent = error.message),
    );
  const other = element("button", {}, answer ? "Correct it" : "Mark an answer");
  other.onclick = () => {
    open(passage, "", 0);
    opener = other;
    words.focus({ preventScroll: true });
  };
  return [answer && right, other, outcome];
}

function open(node, text, at) {
  chosen = { node, at };
  (node.closest("dialog") ?? document.body).append(bar); // outside an open dialog it could not be used
  words.value = text.trim().replace(/\s+/g, " ");
  message.textContent = "";
  bar.hidden = false;
}

export function closeCorrection() {
  if (!bar.hidden && bar.contains(document.activeElement)) opener?.focus({ preventScroll: true });
  bar.hidden = true;
  chosen = opener = null;
}

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  if (!server.takes_feedback || selection.isCollapsed) return;
  const range = selection.getRangeAt(0);
  const node = [...document.querySelectorAll(".correctable")].find((each) => each.contains(range.startContainer));
  if (!node) return;
  const before = new Range();
  before.setStart(node, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const at = before.toString().length; // a triple click can end beyond the element
  open(node, node.textContent.slice(at, at + range.toString().length), at);
});

// The words as they stand in the text, nearest to where they were selected.
function find(text, typed, at) {
  const spelt = typed.trim().split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("\\s+");
  const whole = `(?<![\\p{L}\\p{N}])${spelt}(?![\\p{L}\\p{N}])`;
  const all = (pattern) => [...text.matchAll(new RegExp(`(?=(${pattern}))`, "giu"))];
  const selected = all(spelt).filter((match) => match.index >= at && !text.slice(at, match.index).trim());
  const found = [selected, all(whole), all(spelt)].find((matches) => matches.length);
  return found?.reduce((a, b) => (Math.abs(a.index - at) <= Math.abs(b.index - at) ? a : b));
}

bar.onsubmit = async (event) => {
  event.preventDefault();
  const { node, at } = chosen;
  const place = texts.get(node);
  const match = words.value.trim() && find(node.textContent, words.value, at);
  try {
    if (!match) throw new Error("Those words are not in the text.");
    await save(place, match[1], place.start + length(node.textContent.slice(0, match.index)));
  } catch (error) {
    message.textContent = error.message;
    return;
  }
  const saved = element("p", { className: "toast", role: "status" }, "Saved. Thank you.");
  bar.after(saved);
  setTimeout(() => saved.remove(), 2500);
  getSelection().removeAllRanges();
  closeCorrection();
};
bar.onreset = closeCorrection;
bar.onkeydown = (event) => {
  if (event.key !== "Escape") return;
  event.preventDefault(); // the dialog stays open
  closeCorrection();
};
