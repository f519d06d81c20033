// Markdown, from the elements that the daemon has parsed. Only these tags are ever built.

import { h } from "../core/dom.js";

const TAGS = new Set(
  "p br hr em strong s code pre blockquote ul ol li table thead tbody tr th td".split(" "),
);

function element(it) {
  if (typeof it === "string") return it;
  const children = it.children.map(element);
  if (it.tag === "a" && /^https?:\/\//i.test(it.href)) {
    return h("a", { href: it.href, target: "_blank", rel: "noopener noreferrer" }, children);
  }
  return h(TAGS.has(it.tag) ? it.tag : /^h\d$/.test(it.tag) ? "h4" : "span", children);
}

export const markdown = (elements) => h(".markdown", { dir: "auto" }, elements.map(element));
