// A document's text, opened at an answer. A long one is fetched a stretch at a time.

import { $, call, cut, highlighted, length, notice, shortName } from "./common.js";
import { allowCorrection, closeCorrection } from "./feedback.js";

const STRETCH = 30000;
const dialog = $("#viewer");
const [sheet, body, earlier, later] = [".sheet", ".text", ".earlier", ".later"].map((name) => $(name, dialog));
let opening = null;

dialog.onclose = closeCorrection;
dialog.onmousedown = (event) => event.target === dialog && dialog.close(); // on the backdrop

// `read(start, count)` gives {text, total}. `answer` is {text, start}, if there is one.
export async function openText({ name, detail, read, answer, question, origin }) {
  const mine = (opening = {});
  $("h2", dialog).textContent = name;
  $(".muted", dialog).textContent = detail;
  body.replaceChildren();
  body.classList.remove("correctable");
  earlier.hidden = later.hidden = true;
  closeCorrection();
  dialog.showModal();

  const place = { question, origin, start: Math.max(0, (answer?.start ?? 0) - STRETCH) };
  let end = place.start;
  async function show(start, count, insert) {
    earlier.disabled = later.disabled = true;
    try {
      const { text, total } = await read(start, count);
      if (mine !== opening) return;
      place.start = Math.min(place.start, start);
      end = Math.max(end, start + length(text));
      earlier.hidden = !place.start;
      later.hidden = end >= total;
      insert(text);
    } catch (error) {
      if (mine !== opening) return;
      body.classList.remove("correctable");
      body.replaceChildren(notice(error.message, "bad"));
    } finally {
      earlier.disabled = later.disabled = false;
    }
  }
  later.onclick = () => show(end, 2 * STRETCH, (text) => body.append(text));
  earlier.onclick = () => {
    const start = Math.max(0, place.start - 2 * STRETCH);
    const fromEnd = sheet.scrollHeight - sheet.scrollTop;
    show(start, place.start - start, (text) => {
      body.prepend(text);
      sheet.scrollTop = sheet.scrollHeight - fromEnd;
    });
  };
  await show(place.start, 2 * STRETCH, (text) => {
    const start = answer ? answer.start - place.start : 0;
    const stop = start + length(answer?.text ?? "");
    const isThere = answer && cut(text, start, stop) === answer.text;
    body.replaceChildren(...(isThere ? highlighted(text, start, stop) : [text]));
    if (answer && !isThere) $(".muted", dialog).textContent = "This document has changed. Ask again to find the answer.";
    if (question) allowCorrection(body, place);
    sheet.scrollTop = 0;
    $("mark", body)?.scrollIntoView({ block: "center" });
  });
}

export function openDocument(source, detail, answer, question) {
  const read = (start, count) => call("document", { source, start, length: count });
  return openText({ name: shortName(source), detail, read, answer, question, origin: { source } });
}
