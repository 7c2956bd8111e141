// Answers as cards, whether they come from the documents or from a pasted text.

import { cut, element, highlighted, length, server, shortName } from "./common.js";
import { allowCorrection, feedbackButtons } from "./feedback.js";
import { openDocument, openText } from "./viewer.js";

const HEADLINE = 70; // a longer answer is shown only in its passage
const AROUND = 240;
const GLIMPSE = 180; // of a section that is only near

export function fromDocuments(question, findings) {
  return findings.map((found) => {
    const where = found.page ? `page ${found.page}` : found.line ? `line ${found.line}` : "";
    const answer = { text: found.text, start: found.document_offset };
    const path = found.headings.join(" › ");
    return {
      ...answer,
      question,
      score: found.score,
      isLikely: found.is_likely,
      origin: { source: found.source },
      passage: found.passage,
      passageStart: found.document_offset - found.passage_offset,
      path,
      label: [shortName(found.source), where].filter(Boolean).join(", "),
      open: () => openDocument(found.source, [path, where].filter(Boolean).join(" · "), answer, question),
    };
  });
}

export function fromText(question, context, answers) {
  const read = async (start, count) => ({ text: cut(context, start, start + count), total: length(context) });
  return answers.map((answer) => {
    const line = `line ${cut(context, 0, answer.start).split("\n").length}`;
    const shared = { question, origin: { context } };
    const open = () => openText({ name: "Pasted text", detail: line, read, answer, ...shared });
    return { ...answer, ...shared, passage: context, passageStart: 0, label: `Pasted text, ${line}`, open };
  });
}

export function results(answers, nearest, ...tools) {
  const likely = answers.filter((answer) => answer.isLikely ?? answer.score >= server.likely).slice(0, 3);
  const heading = (text, ...rest) => element("div", { className: "bar" }, element("h2", {}, text), ...rest);
  if (likely.length) {
    const [best, ...others] = likely.map((answer) => card(answer, true));
    best.classList.add("best");
    return [heading("Best answer", ...tools), best, ...(others.length ? [heading("Other answers")] : []), ...others];
  }
  const sections = new Map(answers.toReversed().map((a) => [JSON.stringify([a.origin.source, a.path]), a]));
  const near = answers.filter((answer) => [...sections.values()].includes(answer)).slice(0, 3);
  const none = element(
    "div",
    { className: "notice none" },
    element("h2", {}, "No likely answer"),
    element("p", {}, "It may not be written here. You could try other words."),
  );
  return [none, ...(near.length ? [heading(nearest, ...tools)] : []), ...near.map((answer) => card(answer, false))];
}

function card(answer, isLikely) {
  const passage = excerpt(answer, isLikely);
  const percent = Math.min(99, Math.round(100 * answer.score));
  const confidence = element(
    "span",
    { className: "confidence" },
    `${percent}% confidence`,
    element("span", { className: "meter" }),
  );
  confidence.style.setProperty("--share", `${percent}%`);
  const isShort = isLikely && answer.text.length <= HEADLINE && !answer.text.includes("\n");
  const source = element("button", { className: "link source", onclick: answer.open, title: "Open the text here" });
  source.append(element("bdi", {}, answer.label));
  return element(
    "article",
    { className: isLikely ? "" : "near" },
    element(
      "div",
      { className: "top" },
      element(
        "div",
        {},
        isShort && element("h3", { dir: "auto" }, answer.text),
        answer.path && element("p", { className: "path", dir: "auto" }, answer.path),
      ),
      isLikely && confidence,
    ),
    passage,
    element("div", { className: "actions" }, source, ...feedbackButtons(passage, isLikely && answer.text, answer.start)),
  );
}

// The passage, cut between words where it goes on far from the answer.
function excerpt(answer, isMarked) {
  const start = answer.start - answer.passageStart;
  const shown = isMarked || length(answer.text) < GLIMPSE ? answer.text : cut(answer.text, 0, GLIMPSE).replace(/\s+\S*$/, "");
  const end = start + length(shown);
  const reach = isMarked ? AROUND : Math.max(40, (GLIMPSE - length(shown)) / 2);
  const [before, after] = [cut(answer.passage, 0, start), cut(answer.passage, end)];
  const head = length(before) > 1.3 * reach ? cut(before, -reach).replace(/^\S{0,40}\s+/, "") : before.trimStart();
  const tail = length(after) > 1.3 * reach ? cut(after, 0, reach).replace(/\s+\S{0,40}$/, "") : after.trimEnd();
  const text = head + shown + tail;
  const parts = isMarked ? highlighted(text, length(head), length(head) + end - start) : [text];
  const node = element("div", { className: "text", dir: "auto" }, ...parts);
  node.classList.toggle("cut-before", head !== before.trimStart());
  node.classList.toggle("cut-after", tail !== after.trimEnd());
  node.querySelector("mark")?.addEventListener("click", () => getSelection().isCollapsed && answer.open());
  allowCorrection(node, { question: answer.question, origin: answer.origin, start: answer.start - length(head) });
  return node;
}
