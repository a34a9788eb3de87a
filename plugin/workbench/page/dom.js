// Making and updating elements. Strings only ever become text, so nothing from a game is markup.

/**
 * @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Attributes
 * @typedef {Node | string | false | null | undefined} Child
 */

const handlers = /** @type {const} */ ([
  "onclick",
  "oninput",
  "onchange",
  "onsubmit",
  "onkeydown",
  "onpointerdown",
  "onblur",
]);

/**
 * Makes an element. A function is a handler, and false leaves an attribute or a child out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...(Child | Child[])} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    // A handler that returned false would cancel its event.
    if (typeof value === "function") Reflect.set(element, name, (/** @type {Event} */ event) => void value(event));
    else if (name === "style") element.style.cssText = String(value ?? "");
    else if (name.startsWith("aria-") && value !== undefined) element.setAttribute(name, String(value));
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  if (element instanceof HTMLTextAreaElement) element.value = element.getAttribute("value") ?? "";
  element.append(...nodesOf(children));
  return element;
}

/** @param {(Child | Child[])[]} children */
function nodesOf(children) {
  return children.flat().flatMap((child) => (child ? [typeof child === "string" ? new Text(child) : child] : []));
}

/**
 * Makes an element's children look like new ones. It keeps the old nodes where it can, and with them
 * the focus, a click under way and what is being typed. Nodes with another data-key are never kept.
 * @param {Element} parent
 * @param {...(Child | Child[])} children
 */
export function patch(parent, ...children) {
  const wanted = nodesOf(children);
  wanted.forEach((node, i) => {
    const key = keyOf(node);
    let old = parent.childNodes[i];
    if (key && old && keyOf(old) !== key) {
      const later = [...parent.childNodes].findIndex((other, at) => at > i && keyOf(other) === key);
      for (let at = i; at < later; at++) parent.childNodes[i].remove();
      old = parent.childNodes[i];
    }
    if (old?.nodeName !== node.nodeName || keyOf(old) !== key) insert(parent, node, old);
    else if (old instanceof HTMLElement && node instanceof HTMLElement) patchElement(old, node);
    else if (old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
}

/**
 * Unlike a browser, it heeds autofocus however often a field appears.
 * @param {Element} parent
 * @param {Node} node
 * @param {Node | undefined} before
 */
function insert(parent, node, before) {
  parent.insertBefore(node, before ?? null);
  const field = node instanceof Element && node.querySelector("[autofocus]");
  if (!(field instanceof HTMLInputElement)) return;
  field.focus();
  field.select();
}

/** @param {Node} node */
const keyOf = (node) => (node instanceof HTMLElement ? node.dataset.key : undefined);

/**
 * @param {HTMLElement} old
 * @param {HTMLElement} wanted
 */
export function patchElement(old, wanted) {
  // What is being typed is newer than what has come back for it, unless the field's data-revision changes.
  const isBeingTyped = old === document.activeElement && old.dataset.revision === wanted.dataset.revision;
  for (const name of old.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (old.getAttribute(name) === value || name === "open") continue;
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  for (const name of handlers) Reflect.set(old, name, wanted[name]);
  const chosen = wanted instanceof HTMLSelectElement ? wanted.value : "";
  patch(old, [...wanted.childNodes]);
  if (old instanceof HTMLSelectElement && old.value !== chosen) old.value = chosen;
  const value = wanted.getAttribute("value");
  const isField = old instanceof HTMLInputElement || old instanceof HTMLTextAreaElement;
  if (isField && value !== null && old.value !== value && (!isBeingTyped || old.type === "range")) old.value = value;
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @param {Child | Child[]} content
 * @param {() => unknown} onclick
 * @param {Attributes} [attributes]
 */
export function button(content, onclick, attributes = {}) {
  return el("button", { type: "button", onclick: () => onclick(), ...attributes }, content);
}

/**
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {string} chosen
 * @param {(value: string) => unknown} onchange
 */
export function select(label, options, chosen, onchange) {
  return el(
    "select",
    { "aria-label": label, title: label, onchange: (event) => onchange(inputValue(event)) },
    options.map(([value, text]) => el("option", { value, selected: value === chosen }, text)),
  );
}

/**
 * A form whose fields go to submit, by their names.
 * @param {Attributes} attributes
 * @param {(field: (name: string) => string, form: HTMLFormElement) => unknown} submit
 * @param {...(Child | Child[])} children
 */
export function form(attributes, submit, ...children) {
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const sent = /** @type {HTMLFormElement} */ (event.target);
    submit((name) => String(new FormData(sent).get(name) ?? ""), sent);
  };
  return el("form", { ...attributes, onsubmit }, ...children);
}

/** @param {Event} event */
export const inputValue = (event) => /** @type {HTMLInputElement} */ (event.target).value;

/** @param {Event} event */
export const isTyping = (event) => event.target instanceof Element && event.target.matches("input, select, textarea");

/**
 * Shows a dialog until it is closed, and returns it.
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
export function showDialog(title, ...children) {
  const dialog = el("dialog", { "aria-label": title }, el("h2", {}, title), ...children);
  dialog.append(button("✕", () => dialog.close(), { class: "close plain", "aria-label": "Close" }));
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * @param {string} name
 * @param {string} text
 */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
