// Building and updating the page. A string only ever becomes a text node.

const SVG = "http://www.w3.org/2000/svg";
const HANDLERS = ["onclick", "oninput", "onchange", "onsubmit", "ontoggle"];

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag || "div");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name === "class") classes.push(value);
    else if (HANDLERS.includes(name)) element[name] = value;
    else if (name === "vars") {
      for (const [key, each] of Object.entries(value)) element.style.setProperty(`--${key}`, each);
    } else element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.setAttribute("class", classes.join(" "));
  for (const child of rest.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

/** `h("p.note", {title}, ...children)`. `vars` sets CSS variables. */
export const h = (selector, ...rest) => build((tag) => document.createElement(tag), selector, rest);
export const svg = (selector, ...rest) =>
  build((tag) => document.createElementNS(SVG, tag), selector, rest);

/** Changes only what differs, so that focus, typing, scrolling and transitions survive a scrub. */
export function show(parent, ...children) {
  patchChildren(parent, h("div", children));
}

const keyOf = (node) => node.getAttribute?.("data-key") ?? null;

function patchChildren(old, next) {
  const wanted = [...next.childNodes];
  const keys = new Set(wanted.map(keyOf));
  for (const node of [...old.childNodes]) if (keyOf(node) && !keys.has(keyOf(node))) node.remove();
  const keyed = new Map([...old.childNodes].map((node) => [keyOf(node), node]));
  let here = old.firstChild;
  for (const node of wanted) {
    const match = keyOf(node) ? keyed.get(keyOf(node)) : here && !keyOf(here) ? here : null;
    if (match?.nodeName === node.nodeName) {
      if (match === here) here = here.nextSibling;
      else old.insertBefore(match, here);
      patch(match, node);
    } else if (match && match === here) {
      here = here.nextSibling;
      match.replaceWith(node);
    } else old.insertBefore(node, here);
  }
  while (here) {
    const stale = here;
    here = here.nextSibling;
    stale.remove();
  }
}

function patch(old, next) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== next.data) old.data = next.data;
    return;
  }
  const value = next.value;
  for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    // Whether a <details> is open is the reader's choice.
    if (name === "open" || old.getAttribute(name) === next.getAttribute(name)) continue;
    if (name === "style") old.style.cssText = next.style.cssText;
    else if (next.hasAttribute(name)) old.setAttribute(name, next.getAttribute(name));
    else old.removeAttribute(name);
  }
  for (const name of HANDLERS) old[name] = next[name];
  patchChildren(old, next);
  const typing = old === document.activeElement && old.type !== "range";
  if (old.matches("input, select") && next.hasAttribute("value") && !typing) {
    old.value = old.matches("select") ? next.getAttribute("value") : value;
  }
}
