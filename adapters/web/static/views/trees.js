// A tree's outline, the ideas that wait for a home, and when and with what it dreams.

import { h } from "../core/dom.js";
import { ERASED, moment as when, number, percent, plural } from "../core/words.js";
import { card, chip, choices, empty, facts, note, said } from "../parts/widgets.js";

const STAGES = ["placement", "cleanup", "drain", "understanding"];
const NODES_A_PAGE = 60;
const MOST_INDENT = 8;
const MOST_HOMES = 500;

async function nodeRow(moment, node) {
  const notes = await moment.some(
    `notes ${node.id}`,
    node.notes,
    (it) => h("li", said(it.text)),
    10,
  );
  return h(
    "li.node",
    { "data-key": node.id, vars: { depth: Math.min(node.depth, MOST_INDENT) } },
    h(
      ".row",
      h("h3", said(node.name)),
      node.pinned && chip("pinned", "accent"),
      node.generated && chip("dreamt", "dream"),
    ),
    node.summary && h("p.summary", said(node.summary)),
    node.notes.length > 0 &&
      h(
        "details",
        { open: node.notes.length < 4 },
        h("summary", plural(node.notes.length, "note")),
        h("ul.notes", notes),
      ),
  );
}

function ideaRow(moment, idea, nodes) {
  const likely = new Map(idea.candidates.map((it) => [it.node, it.confidence]));
  const onsubmit = (event) => {
    event.preventDefault();
    moment.app.act(
      "tree.move",
      { id: idea.id, parent: event.target.elements.parent.value },
      "The idea is placed.",
    );
  };
  const homes = nodes.filter((node, n) => n < MOST_HOMES || likely.has(node.id));
  return h(
    "li.stack",
    { "data-key": idea.id },
    said(idea.text),
    h(
      ".row",
      chip(idea.status, idea.status === "escalated" ? "bad" : "warn"),
      idea.attempts > 0 && note(plural(idea.attempts, "attempt")),
    ),
    h(
      "form.row",
      { onsubmit },
      h(
        "select",
        { name: "parent", "aria-label": "Where to place it" },
        homes.map((node) =>
          h(
            "option",
            { value: node.id, selected: node.id === idea.candidates[0]?.node },
            "\u2003".repeat(Math.min(node.depth, MOST_INDENT)),
            node.name ?? ERASED,
            likely.has(node.id) && ` (${percent(likely.get(node.id))})`,
          ),
        ),
      ),
      h("button.primary", "Place"),
      moment.action("Dismiss", "tree.dismiss", { id: idea.id }, "The idea is dismissed.", {
        type: "button",
      }),
    ),
  );
}

/** A field that writes its one setting when it is submitted. */
function setting(label, attributes, save) {
  const onsubmit = (event) => {
    event.preventDefault();
    save(event.target.elements.given.value.trim() || null);
  };
  // The field is replaced when its stored value changes, and otherwise keeps what was typed.
  const field = h("input", { name: "given", "aria-label": label, ...attributes, value: null });
  field.value = attributes.value ?? "";
  return h(
    "form.row",
    { onsubmit, "data-key": `${label} ${attributes.value}` },
    field,
    h("button", { "aria-label": `Save ${label.toLowerCase()}` }, "Save"),
  );
}

function dreaming(moment, tree) {
  const save = (name, given) => moment.app.act(name, { tree: tree.id, ...given }, "Saved.");
  return card(
    "Dreaming",
    moment.action("Dream now", "tree.dream", { tree: tree.id, force: true }, "The dream is over."),
    h(
      ".settings",
      { "data-key": tree.id },
      facts([
        [
          "dream time",
          setting("Dream time", { type: "time", value: tree.dream_time }, (time) =>
            save("tree.schedule", { dream_time: time }),
          ),
        ],
        [
          "daily",
          tree.dream_time
            ? `at ${tree.dream_time}${tree.timezone ? `, ${tree.timezone}` : ""}`
            : "no",
        ],
        ["last dream", tree.last_dream_at ? when(tree.last_dream_at) : "never"],
        [
          "energy",
          `${number(tree.energy)} spent${tree.budget === null ? "" : `, at most ${number(tree.budget)} a dream`}`,
        ],
      ]),
      h("h3.label", "Models"),
      facts(
        STAGES.map((stage) => [
          stage,
          setting(
            `Model for ${stage}`,
            { value: tree.models[stage], placeholder: "none assigned" },
            (model) => save("tree.assign", { stage, model }),
          ),
        ]),
      ),
    ),
  );
}

export async function trees(moment) {
  const all = (await moment.read("tree.list")).trees;
  const tree = all.find((it) => it.id === moment.place.tree) ?? all[0];
  if (!tree) {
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
  const [{ nodes }, ...held] = await Promise.all([
    moment.read("tree.show", { node: tree.id }),
    ...["escalated", "pending"].map((status) =>
      moment.read("tree.holdings", { tree: tree.id, status }),
    ),
  ]);
  const waiting = held.flatMap((it) => it.items);
  const [rows, more] = await moment.some(
    `nodes ${tree.id}`,
    nodes,
    (node) => nodeRow(moment, node),
    NODES_A_PAGE,
  );
  return [
    all.length > 1 &&
      h(
        ".toolbar",
        choices(
          "Tree",
          all.map((it) => [it.id, said(it.name, 40)]),
          tree.id,
          (id) => moment.app.set({ tree: id }, true),
        ),
      ),
    h(
      ".split",
      card(
        "Outline",
        note(plural(nodes.length, "node")),
        h("ul.outline", await Promise.all(rows)),
        more,
      ),
      h(
        ".stack",
        card(
          "Waiting",
          waiting.length > 0 && chip(number(waiting.length), "warn"),
          waiting.length
            ? h(
                "ul.rows",
                await moment.some("ideas", waiting, (idea) => ideaRow(moment, idea, nodes), 10),
              )
            : note("An idea with no clear home waits here, for you or for the next dream."),
        ),
        dreaming(moment, tree),
      ),
    ),
  ];
}
