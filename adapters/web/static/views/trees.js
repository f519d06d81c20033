// A notes browser: an outline that loads what is unfolded, and one node to read whole.

import { h } from "../core/dom.js";
import { ERASED, plural, positionOf } from "../core/words.js";
import { icon } from "../parts/icons.js";
import { markdown } from "../parts/markdown.js";
import { chip, choices, empty, note, said, search } from "../parts/widgets.js";
import { dreaming, moveByTyping, pathOf, proposed, waiting } from "./tending.js";

const NODES_A_PAGE = 200;
const NOTES_A_PAGE = 20;

/** The reader's own folding, by node. The way to the node that is open is unfolded besides. */
const unfolded = new Map();

const linkTo = ({ app, place }, node) => app.linkTo("trees", { node, q: place.q });

async function branch(moment, parent, way) {
  const { nodes } = await moment.read("tree.outline", { node: parent });
  async function row(it) {
    const folds = it.kind === "branch" && it.children > 0;
    const open = folds && (unfolded.get(it.id) ?? way.includes(it.id));
    const onclick = () => {
      unfolded.set(it.id, !open);
      moment.app.redraw();
    };
    const label = `${open ? "Fold" : "Unfold"} ${it.name}`;
    return h(
      "li",
      { "data-key": it.id },
      h(
        ".twig",
        folds
          ? h("button", { onclick, "aria-expanded": `${open}`, "aria-label": label }, icon("forward"))
          : h("span"),
        h(
          "a",
          { href: linkTo(moment, it.id), "aria-current": it.id === moment.place.node && "true" },
          said(it.name),
        ),
        folds && h("span.note", it.children),
      ),
      open && (await branch(moment, it.id, way)),
    );
  }
  return h("ul.outline", await moment.some(`nodes ${parent}`, nodes, row, NODES_A_PAGE));
}

/** Names are found at once. A search of the notes' words may have to embed them first. */
async function found(moment, tree, query) {
  const { nodes } = await moment.read("tree.outline", { node: tree.id, name: query });
  const given = { tree: tree.id, query, at: moment.at };
  const { result, error, busy } = moment.reader.soon("tree search", "tree.search", given);
  const hits = busy ? [] : (result?.hits ?? []).filter((it) => it.node && !nodes.some(({ id }) => id === it.id));
  const row = (key, node, path, text) =>
    h(
      "li",
      { "data-key": key },
      h("a", { href: linkTo(moment, node) }, pathOf(path) || tree.name),
      text && note(said(text, 160)),
    );
  return h(
    "ul.rows",
    nodes.map((it) => row(it.id, it.id, it.path)),
    hits.map((it) => row(it.id, it.node, it.path, it.id !== it.node && it.text)),
    busy && h("li", note("Searching the notes…")),
    error && h("li.bad", error.message),
    !busy && !nodes.length && !hits.length && h("li", note("Nothing matches.")),
  );
}

/** It opens the one page of that name, and otherwise searches for it. */
function wikilink(moment, tree, page, label) {
  const name = page.replace(/\.md$/i, "").toLowerCase();
  const searched = { tree: tree.id, q: page.split("/").at(-1) };
  async function onclick(event) {
    event.preventDefault();
    const words = name.replaceAll("/", " ").slice(0, 200);
    const { nodes } = await moment.read("tree.outline", { node: tree.id, name: words });
    const isMeant = (it) => `/${it.path.join("/")}`.toLowerCase().endsWith(`/${name}`);
    const meant = nodes.filter((it) => it.kind === "file" && isMeant(it));
    moment.app.open("trees", meant.length === 1 ? { node: meant[0].id } : searched);
  }
  return h("a", { href: moment.app.linkTo("trees", searched), onclick }, label);
}

async function rendered(moment, tree, text) {
  if (text === null) return said(null);
  const elements = await moment.reader.read("page/markdown", { text });
  return markdown(elements, (page, label) => wikilink(moment, tree, page, label));
}

/** A page is put together again from its headings and their notes. */
const wholePage = (nodes) =>
  nodes
    .flatMap((it) => [
      it.depth ? [`${"#".repeat(Math.min(it.depth, 6))} ${it.name ?? ERASED}`] : [],
      it.notes.map((each) => each.text ?? ERASED),
    ])
    .flat()
    .join("\n\n");

async function reading(moment, { tree, above, nodes: [node] }) {
  const isAPage = node.kind !== "branch";
  const body = isAPage
    ? await rendered(moment, tree, wholePage((await moment.read("tree.show", { node: node.id })).nodes))
    : h(
        "ul.rows",
        await moment.some(
          `notes ${node.id}`,
          node.notes,
          async (it) => h("li", { "data-key": it.id }, await rendered(moment, tree, it.text)),
          NOTES_A_PAGE,
        ),
      );
  const inside = isAPage || !above.length ? [] : (await moment.read("tree.outline", { node: node.id })).nodes;
  return h(
    "article.card",
    { "aria-label": "Node", "data-key": node.id },
    above.length > 0 &&
      note(above.map((it) => [h("a", { href: linkTo(moment, it.id) }, it.name ?? ERASED), " › "])),
    h(
      "header.heading",
      h("h2", said(node.name)),
      node.pinned && chip("pinned", "accent"),
      node.generated && chip("dreamt", "dream"),
      h("span.gap"),
      above.length > 0 && h("button", { onclick: () => moveByTyping(moment, tree, node.id) }, "Move"),
    ),
    !isAPage && node.summary && h("p.summary", said(node.summary, Infinity)),
    body,
    inside.length > 0 &&
      h(
        "ul.notes",
        await moment.some(
          `inside ${node.id}`,
          inside,
          (it) => h("li", h("a", { href: linkTo(moment, it.id) }, said(it.name))),
          NODES_A_PAGE,
        ),
      ),
    note(
      h("code.id", node.id),
      !isAPage && node.notes.length > 0 && ` · ${plural(node.notes.length, "note")}`,
      !above.length && tree.folder && ` · linked to ${tree.folder}`,
    ),
  );
}

/** The node that the address names, unless it was not there at this position. */
async function shown(moment, fallback) {
  const { node } = moment.place;
  const show = (id) => moment.read("tree.show", { node: id, depth: 0 });
  if (!(positionOf(node) <= moment.at)) return show(fallback.id);
  return show(node).catch((error) => {
    if (error.code !== "not_found") throw error;
    return show(fallback.id);
  });
}

export async function trees(moment) {
  const { app, place } = moment;
  const all = (await moment.read("tree.list")).trees;
  if (!all.length) {
    return moment.live
      ? empty(
          "trees",
          "No trees yet",
          "A tree files your ideas, tidies itself and keeps its own summaries.",
          'dreamledger tree create "Notes"',
        )
      : empty(
          "trees",
          "No tree had been planted by then",
          "Move the timeline to the right, or press End.",
        );
  }
  const open = await shown(moment, all.find((it) => it.id === place.tree) ?? all[0]);
  const { tree } = open;
  const query = place.q?.trim();
  const way = [...open.above, ...open.nodes].map((it) => it.id);
  const isTheTop = !open.above.length;
  const [outline, ...beside] = await Promise.all([
    query ? found(moment, tree, query) : branch(moment, tree.id, way),
    reading(moment, open),
    isTheTop && proposed(moment, tree),
    isTheTop && waiting(moment, tree),
  ]);
  return [
    all.length > 1 &&
      h(
        ".toolbar",
        choices(
          "Tree",
          all.map((it) => [it.id, said(it.name, 40)]),
          tree.id,
          (id) => app.open("trees", { tree: id }),
        ),
      ),
    h(
      ".split.browser",
      { class: isTheTop ? "both" : "open" },
      h(
        ".stack.picker",
        search("Search this tree", place.q, (q) => app.set({ q })),
        h(
          "section.card",
          { "aria-label": "Outline" },
          h("a", { href: app.linkTo("trees", { tree: tree.id }) }, h("h2", said(tree.name))),
          outline,
        ),
      ),
      h(".stack", beside, isTheTop && dreaming(moment, tree)),
    ),
  ];
}
