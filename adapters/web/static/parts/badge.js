// Whether the chain verifies, and against which anchor.

import { h, show } from "../core/dom.js";
import { latest } from "../core/reader.js";
import { forGood } from "../core/stored.js";
import { number, plural } from "../core/words.js";
import { icon } from "./icons.js";
import { command, facts, iconButton, note } from "./widgets.js";

export class Badge {
  #found = null;
  #problem = null;
  #busy = true;

  /** Only the owner may name an anchor file. `open` shows the event at a position. */
  constructor(element, api, { mayAnchor = false, open = null } = {}) {
    Object.assign(this, { element, api, mayAnchor, open });
    this.anchor = mayAnchor ? forGood.get("anchor") : null;
    this.dialog = document.body.appendChild(h("dialog.card", { "aria-label": "The chain" }));
    this.verify = latest(() => this.#verify());
  }

  /** A view has met damage, so a verdict that says otherwise is out of date. */
  doubt() {
    if (this.#found?.intact) {
      this.#found = null;
      this.verify();
    }
  }

  async #verify() {
    this.#busy = true;
    this.#draw();
    const check = async (anchor) => (await this.api.call("ledger.verify", { anchor })).result;
    try {
      this.#found = await check(this.anchor);
      this.#problem = null;
    } catch (error) {
      this.#problem = error.message;
      this.#found = this.anchor ? await check(null).catch(() => null) : null;
    }
    this.#busy = false;
    this.#draw();
  }

  #verdict() {
    const [found, file] = [this.#found, this.anchor?.split(/[/\\]/).pop()];
    if (!found) return this.#busy ? ["plain", "Verifying…"] : ["warn", "Not verified"];
    if (!found.intact) return ["bad", "Chain broken", `at #${found.first_bad}`];
    if (found.anchored === false) return ["bad", "Anchor fails", file];
    if (this.#problem) return ["warn", "Anchor unread", file];
    return [
      "good",
      "Verified",
      `to #${number(found.length)} · ${found.anchored ? (file ?? "anchored") : "no anchor"}`,
    ];
  }

  #draw() {
    const [tone, verdict, detail] = this.#verdict();
    show(
      this.element,
      h(
        "button.badge",
        {
          class: `tone-${tone}`,
          "aria-haspopup": "dialog",
          onclick: () => this.dialog.showModal(),
        },
        icon(tone === "bad" || tone === "warn" ? "warning" : "shield"),
        h("b", verdict),
        detail && h("span.wide", ` ${detail}`),
      ),
    );
    const found = this.#found;
    show(
      this.dialog,
      h(
        "header",
        h("h2", verdict),
        iconButton("close", "Close", () => this.dialog.close()),
      ),
      h(
        ".stack",
        found &&
          facts([
            ["Checked", plural(found.length, "event")],
            ["Head", h("code", found.head)],
            ["Kept anchor", found.kept_anchor ? `At #${number(found.kept_anchor)}` : "None yet"],
            ...(this.anchor ? [["Anchor file", this.anchor]] : []),
          ]),
        found && [...found.problems, ...found.anchor_problems].map((it) => this.#finding(it)),
        found?.remedy && h("p", found.remedy),
        this.#problem && h("p.bad", { role: "alert" }, this.#problem),
        found?.ok &&
          !this.anchor &&
          note(
            found.anchored
              ? "The kept anchor shows lost events. Whoever can write as you can replace it too."
              : "Until the next write keeps an anchor, a history that was cut short would verify.",
            this.mayAnchor && " Keep one where the agent cannot write:",
          ),
        found?.ok && this.mayAnchor && !this.anchor && command("dreamledger anchor >> anchors.jsonl"),
      ),
      this.#form(),
    );
  }

  #finding({ position, message }) {
    const onclick = () => {
      this.dialog.close();
      this.open(position);
    };
    return h(
      "p.bad",
      this.open && position && h("button.link", { onclick }, `#${position}`),
      " ",
      message,
    );
  }

  #form() {
    const onsubmit = (event) => {
      event.preventDefault();
      if (this.mayAnchor) {
        this.anchor = event.target.elements.anchor.value.trim() || null;
        forGood.set("anchor", this.anchor);
      }
      this.verify();
    };
    return h(
      "form.row",
      { onsubmit },
      this.mayAnchor &&
        h("input", {
          name: "anchor",
          value: this.anchor ?? "",
          "aria-label": "Anchor file",
          placeholder: "The anchor file's full path",
        }),
      h("button.primary", this.#busy ? "Verifying…" : "Verify again"),
    );
  }
}
