// Beside a tree: the ideas and the proposals that wait, and when and with what it dreams.

import { h, show } from "../core/dom.js";
import { ERASED, moment as when, number, percent, plural } from "../core/words.js";
import { ask, card, chip, facts, note, said, search } from "../parts/widgets.js";

const STAGES = ["placement", "cleanup", "drain", "understanding"];

export const pathOf = (names) => names.map((it) => it ?? ERASED).join(" › ");

/** It offers the likely homes and every top-level branch, and any other node by its name. */
export async function moveByTyping({ app }, tree, id, likely = []) {
  const options = h(".stack.homes");
  let wanted;
  async function offer(typed) {
    const name = (wanted = typed.trim() || null);
    const { result } = await app.api.call("tree.outline", { node: tree.id, name });
    if (name !== wanted) return;
    const found = result.nodes.filter((it) => name || it.kind === "branch");
    const homes = [
      ...(name ? [] : likely.map((it) => [it.node, `${pathOf(it.path)} (${percent(it.confidence)})`])),
      ...found.map((it) => [it.id, pathOf(it.path)]),
      ...(name ? [] : [[tree.id, `The top of ${tree.name ?? "the tree"}`]]),
    ].filter(([value], n, all) => value !== id && all.findIndex(([it]) => it === value) === n);
    show(
      options,
      homes.map(([value, label]) =>
        h(
          "label.row",
          { "data-key": value },
          h("input", { type: "radio", name: "parent", value, required: true }),
          said(label),
        ),
      ),
      !homes.length && note("No node has that name."),
    );
  }
  await offer("");
  const given = await ask("Pick a home", [search("Type a name", "", offer), options], "Put it there");
  if (given?.parent) await app.act("tree.move", { id, ...given }, "It is in its new home.");
}

function ideaRow(moment, tree, idea) {
  const onclick = () => moveByTyping(moment, tree, idea.id, idea.candidates);
  return h(
    "li.stack",
    { "data-key": idea.id },
    said(idea.text),
    h(
      ".row",
      chip(idea.status, idea.status === "escalated" ? "bad" : "warn"),
      idea.attempts > 0 && note(plural(idea.attempts, "attempt")),
      h("span.gap"),
      h("button.primary", { onclick }, "Place"),
      moment.action("Dismiss", "tree.dismiss", { id: idea.id }, "The idea is dismissed."),
    ),
  );
}

export async function waiting(moment, tree) {
  const held = await Promise.all(
    ["escalated", "pending"].map((status) => moment.read("tree.holdings", { tree: tree.id, status })),
  );
  const ideas = held.flatMap((it) => it.items);
  return card(
    "Waiting",
    ideas.length > 0 && chip(number(ideas.length), "warn"),
    ideas.length
      ? h("ul.rows", await moment.some("ideas", ideas, (it) => ideaRow(moment, tree, it), 10))
      : note("An idea with no clear home waits here, for you or for the next dream."),
  );
}

function proposalRow(moment, it) {
  const there = h("a", { href: moment.app.linkTo("trees", { node: it.node }) }, pathOf(it.path) || "the top");
  const deed = {
    merge: ["Merge into ", there],
    duplicate: ["Drop, as a copy of ", there],
  }[it.kind] ?? (it.name ? ["Put in a new node, ", h("q", said(it.name)), ", under ", there] : ["Move to ", there]);
  return h(
    "li.stack",
    { "data-key": it.id },
    h("b", deed),
    h(
      "ul.notes",
      it.items.map((item) => h("li", said(item.text, 160), item.path.length > 0 && note(`in ${pathOf(item.path)}`))),
    ),
    note(`Why: ${it.reason}`),
    h(
      ".row",
      moment.action("Accept", "tree.accept", { id: it.id }, "It is done.", { class: "primary" }),
      moment.action("Reject", "tree.reject", { id: it.id }, "No dream will propose it again."),
    ),
  );
}

export async function proposed(moment, tree) {
  const { proposals } = await moment.read("tree.proposals", { tree: tree.id });
  return (
    proposals.length > 0 &&
    card(
      "Proposed",
      chip(number(proposals.length), "warn"),
      h("ul.rows", await moment.some("proposals", proposals, (it) => proposalRow(moment, it), 10)),
      tree.folder && note("Your files change only when you run tree sync."),
    )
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

export function dreaming(moment, tree) {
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
