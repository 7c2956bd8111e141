// The views, their forms and the server's status. A question lives after the "#", which no log ever sees.

import { fromDocuments, fromText, results } from "./answers.js";
import { $, call, counted, element, notice, server, token } from "./common.js";
import { closeCorrection } from "./feedback.js";
import { showFiles } from "./files.js";

const TOP_K = 5;
const requests = {}; // each view's latest, which cancels the one before it
let view = null;
let asked = null;
let needsToken = false;
let timer;

const linked = (name) => new URLSearchParams(location.hash.slice(1)).get(name);

async function showResults(name, route, body, draw) {
  requests[name]?.abort();
  const { signal } = (requests[name] = new AbortController());
  const place = $(`#${name} .results`);
  closeCorrection();
  place.replaceChildren(element("p", { className: "waiting" }, "Reading…"));
  const nodes = await call(route, { ...body, top_k: TOP_K }, signal).then(draw, (e) => [notice(e.message, "bad")]);
  if (signal.aborted) return;
  place.replaceChildren(...nodes);
  if (name === "paste") place.firstChild.nextSibling?.scrollIntoView({ block: "nearest" });
}

function copyLink() {
  const button = element("button", { className: "link" }, "Copy link");
  // The clipboard is closed to a page on plain HTTP, unless it is on localhost.
  button.onclick = () =>
    navigator.clipboard?.writeText(location.href).then(() => (button.textContent = "Link copied")) ??
    prompt("Copy this link", location.href);
  return button;
}

function askDocuments(question) {
  if (question === asked) return;
  $("#ask input").value = question ?? "";
  if (!server.ready) return; // it is asked once indexing ends
  asked = question;
  if (question) {
    const draw = (found) => results(fromDocuments(question, found), "Nearest sections", copyLink());
    showResults("ask", "ask", { question }, draw);
  } else {
    requests.ask?.abort();
    $("#ask .results").replaceChildren();
  }
}

function showView() {
  const wanted = ["paste", "files"].includes(linked("view")) ? linked("view") : "ask";
  const next = needsToken ? "token" : server.has_documents ? wanted : "paste";
  $("#views").hidden = needsToken || !server.has_documents;
  if (next !== view) {
    view = next;
    closeCorrection();
    for (const section of document.querySelectorAll("section")) section.hidden = section.id !== view;
    for (const link of $("#views").children) link.ariaCurrent = link.dataset.view === view ? "page" : null;
    if (!linked("q") && matchMedia("(hover: hover)").matches) $(`#${view} :is(textarea, input)`).focus();
  }
  document.title = view === "ask" && linked("q") ? `${linked("q")} · ansptr` : "ansptr";
  if (view === "files") showFiles();
  if (view === "ask") $("#views a").href = location.hash || "#";
}

function showStatus() {
  const [read, total] = server.indexing;
  $("#indexing").hidden = server.ready && !(total > 1);
  $("#indexing label").textContent = total
    ? `Indexing: ${read.toLocaleString("en")} of ${counted(total, "file")} read`
    : "Looking through the files";
  if (total) Object.assign($("#progress"), { max: total, value: read });
  if (server.ready) $("#summary").textContent = counted(server.indexed, "document");
}

function navigate() {
  showView();
  if (view === "ask") askDocuments(linked("q"));
}

async function poll() {
  const [wasReady, wasView] = [server.ready, view];
  let trouble = null;
  try {
    Object.assign(server, await call("status"));
    needsToken = false;
    trouble = server.problem && `Changed files cannot be read: ${server.problem}`;
    showStatus();
  } catch (error) {
    if (error.status === 401) needsToken = true;
    else trouble = error.message;
  }
  Object.assign($("#trouble"), { textContent: trouble, hidden: !trouble });
  if (needsToken || "ready" in server) showView();
  if (view === "ask" && (view !== wasView || (server.ready && !wasReady))) askDocuments(linked("q"));
  clearTimeout(timer);
  if (!needsToken && !document.hidden) timer = setTimeout(poll, server.ready && !server.indexing.length ? 3000 : 500);
}

function onSubmit(name, act) {
  $(`#${name} form`).onsubmit = (event) => {
    event.preventDefault();
    if (!matchMedia("(hover: hover)").matches) document.activeElement.blur(); // a phone's keyboard hides the answer
    act(Object.fromEntries([...event.target.querySelectorAll("[name]")].map((field) => [field.name, field.value])));
  };
}

onSubmit("ask", ({ question }) => {
  const hash = `#${new URLSearchParams({ q: question.trim() })}`;
  if (hash !== location.hash) history.pushState(null, "", hash);
  asked = null;
  navigate();
});
onSubmit("paste", ({ question, context }) => {
  const draw = (found) => results(fromText(question, context, found), "Nearest passage");
  showResults("paste", "answer", { question, context }, draw);
});
onSubmit("token", async (fields) => {
  token.set(fields.token);
  await poll();
  $("#token .results").replaceChildren(needsToken ? notice("That is not the token.", "bad") : "");
});

addEventListener("hashchange", () => view && navigate());
document.addEventListener("visibilitychange", () => document.hidden || poll());
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, textarea") || $("#viewer").open) return;
  event.preventDefault();
  $(`#${view} input`)?.select();
});
poll();
