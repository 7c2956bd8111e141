// The OpenAPI document as a page on which each route can be tried.

import { $, call, element, send, token } from "./common.js";

const spec = await call("openapi.json");
const LIMITS = { minimum: "from", maximum: "up to", maxLength: "characters up to", maxItems: "items up to" };

function resolve(schema) {
  const { $ref, anyOf, ...own } = schema;
  const inner = $ref ? spec.components.schemas[$ref.split("/").pop()] : anyOf?.[0];
  return inner ? { ...resolve(inner), ...own } : own;
}

function typeOf(schema) {
  const { type, items } = resolve(schema);
  return items ? `list of ${typeOf(items)}` : type;
}

function example(schema) {
  const { examples, items, properties, required = [], ...rest } = resolve(schema);
  if (examples) return examples[0];
  if (items) return [example(items)];
  if (!properties) return rest.default ?? rest.minimum ?? "";
  const shown = Object.entries(properties).filter(([name, each]) => required.includes(name) || each.examples || each.default);
  return Object.fromEntries(shown.map(([name, each]) => [name, example(each)]));
}

function fields(schema, prefix = "") {
  const { items, properties = {}, required = [] } = resolve(schema);
  if (items) return fields(items, prefix);
  return Object.entries(properties).flatMap(([name, property]) => {
    const field = resolve(property);
    const limits = Object.keys(LIMITS).filter((key) => key in field);
    const notes = [
      typeOf(field),
      !required.includes(name) && (field.default ? `default ${field.default}` : "optional"),
      ...limits.map((key) => `${LIMITS[key]} ${field[key].toLocaleString("en")}`),
    ];
    const about = [notes.filter(Boolean).join(", "), !field.properties && field.description].filter(Boolean).join(". ");
    const row = element("li", {}, element("code", {}, prefix + name), element("span", { className: "muted" }, about));
    return [row, ...fields(field, `${prefix}${name}[].`)];
  });
}

function route(path, method, { description, requestBody, responses }) {
  const [request, response] = [requestBody, responses[200]].map((each) => each?.content["application/json"].schema);
  const text = request && JSON.stringify(example(request), null, 2);
  const body = request && element("textarea", { value: text, rows: text.split("\n").length, ariaLabel: "Body" });
  const output = element("pre", { hidden: true, role: "status" });
  const button = element("button", { className: "primary" }, "Send");
  button.onclick = async () => {
    output.hidden = false;
    output.textContent = await send(path.slice(1), body?.value)
      .then(async (reply) => `${reply.status}\n${JSON.stringify(await reply.json(), null, 2)}`)
      .catch(String);
  };
  const table = (title, schema) => [element("h2", {}, `${title}: ${typeOf(schema)}`), element("ul", {}, ...fields(schema))];
  const name = element("code", {}, `${method.toUpperCase()} ${path}`);
  return element(
    "details",
    {},
    element("summary", {}, name, element("span", { className: "muted" }, description.replaceAll("`", ""))),
    ...(request ? table("Request", request) : []),
    ...table("Reply", response),
    body,
    button,
    output,
  );
}

$("#token").hidden = !spec.components.securitySchemes;
Object.assign($("#token input"), { value: token.get(), oninput: (event) => token.set(event.target.value) });
for (const [path, methods] of Object.entries(spec.paths)) {
  for (const [method, operation] of Object.entries(methods)) $("#api").append(route(path, method, operation));
}
