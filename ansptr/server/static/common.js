// What every script shares. Text only ever enters the page as text nodes.

export const $ = (selector, within = document) => within.querySelector(selector);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export const notice = (text, kind = "") => element("p", { className: `notice ${kind}` }, text);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// The server's offsets count code points, and a string's own methods count UTF-16 units.
export const length = (text) => [...text].length;
export const cut = (text, start, end) => [...text].slice(start, end).join("");

export function highlighted(text, start, end) {
  return [cut(text, 0, start), element("mark", {}, cut(text, start, end)), cut(text, end)];
}

// Unlike a cookie, it is not sent to the other servers on this host.
export const token = {
  get: () => localStorage.getItem("ansptr-token"),
  set: (value) => localStorage.setItem("ansptr-token", value.trim()),
};

export function send(route, body, signal) {
  const headers = { "Content-Type": "application/json" };
  if (token.get()) headers.Authorization = `Bearer ${token.get()}`;
  return fetch(route, { method: body === undefined ? "GET" : "POST", headers, body, signal });
}

export async function call(route, body, signal) {
  const response = await send(route, JSON.stringify(body), signal).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({ error: `the server replied ${response.status}` }));
  throw Object.assign(new Error(`${error[0].toUpperCase()}${error.slice(1)}.`), { status: response.status });
}

// The latest reply of /status.
export const server = {};
export const shortName = (source) => (source.startsWith(server.folder) ? source.slice(server.folder.length) : source);
