// The view of what is indexed and what was skipped.

import { $, call, element, notice, server, shortName } from "./common.js";
import { openDocument } from "./viewer.js";

const SHOWN = 200;
const filter = $("#files input");
const list = $("#files .results");
let files = null;
let listing = null;

export async function showFiles() {
  if (!server.ready || listing === server.listing) return;
  listing = server.listing;
  try {
    files = await call("files");
    draw();
  } catch (error) {
    listing = null;
    list.replaceChildren(notice(error.message, "bad"));
  }
}

function group(title, rows, name) {
  const wanted = filter.value.trim().toLowerCase();
  const matching = rows.filter((row) => `${shortName(row.source)} ${row.title ?? ""}`.toLowerCase().includes(wanted));
  const item = (row) => element("li", {}, name(row), element("bdi", { className: "muted" }, row.reason ?? row.title));
  const more = matching.length - SHOWN;
  return element(
    "details",
    { open: matching.length > 0 && (!!wanted || title === "Indexed" || matching.length <= 8) },
    element("summary", {}, `${title} (${matching.length.toLocaleString("en")})`),
    element("ul", {}, ...matching.slice(0, SHOWN).map(item)),
    more > 0 && element("p", { className: "muted" }, `The filter finds the other ${more.toLocaleString("en")}.`),
  );
}

function draw() {
  if (!files) return;
  const link = (row) =>
    element("button", { className: "link", onclick: () => openDocument(row.source, row.title) }, shortName(row.source));
  list.replaceChildren(
    group("Skipped", files.skipped, (row) => element("bdi", {}, shortName(row.source))),
    group("Indexed", files.indexed, link),
  );
}

filter.oninput = draw;
