// Markdown, from the elements that the daemon has parsed. Only these tags are ever built.

import { h } from "../core/dom.js";

const TAGS = new Set(
  "p br hr em strong s code pre blockquote ul ol li table thead tbody tr th td".split(" "),
);

function element(it, wikilink) {
  if (typeof it === "string") return it;
  if (it.page && wikilink) return wikilink(it.page, it.label);
  const children = it.children.map((each) => element(each, wikilink));
  if (it.tag === "a" && /^https?:\/\//i.test(it.href)) {
    return h("a", { href: it.href, target: "_blank", rel: "noopener noreferrer" }, children);
  }
  return h(TAGS.has(it.tag) ? it.tag : /^h\d$/.test(it.tag) ? "h4" : "span", children);
}

/** With no `wikilink` to make one, a link to a page stays as it was typed. */
export const markdown = (elements, wikilink) =>
  h(".markdown", { dir: "auto" }, elements.map((it) => element(it, wikilink)));
