// The small parts that every view is made of.

import { h } from "../core/dom.js";
import { forGood } from "../core/stored.js";
import { ERASED, clipped, number } from "../core/words.js";
import { icon } from "./icons.js";

const TOAST_MS = 6000;
const TYPING_MS = 250;

const SETTLING_MS = 500;
let ledger = "";

/** From now on, each command that is shown names this ledger. */
export const nameTheLedger = (argument) => (ledger = argument ? ` --ledger ${argument}` : "");
export const command = (line) =>
  h("pre.command", h("code", line.replace(/^dreamledger/, (name) => name + ledger)));

/** What is answered leaves the page, and the next takes its place under a second tap. */
export async function once(work) {
  const { classList } = document.body;
  if (classList.contains("settling")) return;
  classList.add("settling");
  try {
    await work();
  } finally {
    setTimeout(() => classList.remove("settling"), SETTLING_MS);
  }
}

export const chip = (label, tone) => h("span.chip", { class: tone && `tone-${tone}` }, label);
export const note = (...words) => h("p.note", words);
export const said = (text, most = 600) =>
  text === null || text === undefined
    ? h("span.said.erased", ERASED)
    : h("span.said", { dir: "auto" }, clipped(text, most));

/** For the page's own words, in which backticks mark code. */
export const prose = (words) => words.split("`").map((part, n) => (n % 2 ? h("code", part) : part));

export const card = (title, aside, ...body) =>
  h(
    "section.card",
    { "data-key": title, "aria-label": title },
    h("header", h("h2", title), aside),
    body,
  );

export const empty = (picture, title, advice, line) =>
  h(".empty", icon(picture), h("h2", title), h("p", prose(advice)), line && command(line));

export const iconButton = (picture, label, onclick, more = {}) =>
  h("button.round", { "aria-label": label, title: label, onclick, ...more }, icon(picture));

export const facts = (pairs) =>
  h(
    "dl.facts",
    pairs
      .filter((pair) => pair?.[1] || pair?.[1] === 0)
      .map(([name, value]) => [h("dt", name), h("dd", value)]),
  );

export function meter(label, value, most, tone) {
  const share = most > 0 ? Math.min(Math.max(value / most, 0), 1) : 0;
  return h(
    ".meter",
    {
      class: `tone-${tone}`,
      role: "meter",
      "aria-label": label,
      vars: { share },
      "aria-valuenow": value,
      "aria-valuemin": 0,
      "aria-valuemax": most,
    },
    h("i"),
  );
}

/** `options` are `[value, label]`. */
export const choices = (label, options, chosen, choose) =>
  h(
    ".choices",
    { role: "group", "aria-label": label },
    options.map(([value, words]) =>
      h("button", { "aria-pressed": `${value === chosen}`, onclick: () => choose(value) }, words),
    ),
  );

export const select = (label, options, chosen, choose) =>
  h(
    "select",
    { "aria-label": label, value: chosen, onchange: (e) => choose(e.target.value) },
    options.map(([value, words]) => h("option", { value, selected: value === chosen }, words)),
  );

export function search(label, value, find) {
  const oninput = ({ target }) => {
    clearTimeout(target.typing);
    target.typing = setTimeout(() => target.isConnected && find(target.value), TYPING_MS);
  };
  return h("input.search", {
    type: "search",
    "aria-label": label,
    placeholder: label,
    value: value ?? "",
    oninput,
  });
}

/** The foot of a paged list. */
export function older(list, label = "Show older") {
  if (!list.next) return null;
  return h(
    ".older",
    { "data-key": "older" },
    h("button", { onclick: list.more }, label),
    list.searching && h("span.note", `Looking before #${number(list.next)}…`),
  );
}

/** Asks in a dialog. Gives the form's fields, or null if it is closed. */
export function ask(title, body, verb) {
  return new Promise((resolve) => {
    const onsubmit = (event) => {
      event.preventDefault();
      resolve(Object.fromEntries(new FormData(event.target)));
      dialog.close();
    };
    const dialog = h(
      "dialog.card",
      { "aria-label": title },
      h("header", h("h2", title)),
      h(
        "form.stack",
        { onsubmit },
        body,
        h(
          ".row",
          h("button.primary", verb),
          h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
        ),
      ),
    );
    dialog.addEventListener("close", () => {
      resolve(null);
      dialog.remove();
    });
    document.body.appendChild(dialog).showModal();
  });
}

export function toast(words, tone = "good") {
  const shown = h(
    ".toast",
    { class: `tone-${tone}` },
    icon(tone === "bad" ? "warning" : "check"),
    words,
  );
  document.getElementById("toasts").append(shown);
  setTimeout(() => shown.remove(), TOAST_MS);
}

export function themeButton() {
  const root = document.documentElement;
  if (forGood.get("theme")) root.dataset.theme = forGood.get("theme");
  return iconButton("theme", "Switch between light and dark", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
    forGood.set("theme", root.dataset.theme === system ? null : root.dataset.theme);
  });
}
