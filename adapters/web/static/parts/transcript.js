// A session's steps. Calls are folded, and a subagent's steps stand inside the call that began it.

import { h } from "../core/dom.js";
import { joined, moment as when, number, plural, span } from "../core/words.js";
import { markdown } from "./markdown.js";
import { chip, note, said } from "./widgets.js";

const WHOLE = Infinity;
const ASIDES = { told: "It was told", note: "It remembered", set: "It set" };

export const diffOf = (diff) =>
  h(
    "pre",
    diff.split("\n").map((line) => {
      const tag = { "+": "ins", "-": "del" }[line[0]];
      return tag ? h(tag, line) : `${line}\n`;
    }),
  );

const finding = (moment, it) =>
  h(
    ".flagged",
    { role: "note" },
    h("b", "The audit: "),
    said(it.message),
    it.evidence_at && [" ", moment.eventLink(it.evidence_at, "See the evidence")],
  );

function call(step, inner) {
  const tokens = step.tokens?.total > 0 && plural(step.tokens.total, "token");
  return [
    h(
      "summary",
      h("b", step.name ?? step.kind),
      !step.ok && chip("failed", "bad"),
      inner.length > 0 && chip(`subagent: ${plural(inner.length, "step")}`, "dream"),
      step.ended === null && step.kind === "tool" && chip("no result"),
      step.seconds >= 5 && chip(span(step.seconds)),
      tokens && chip(tokens),
      h("code", step.headline),
    ),
    step.text === null && said(null),
    step.diff ? diffOf(step.diff) : step.input && h("pre", step.input),
    inner.length > 0 && h(".inner", inner),
    step.output && !(step.diff && step.ok) && h("pre", step.output),
  ];
}

function aside(step) {
  const lead = step.kind === "compaction" ? "The conversation was compacted" : ASIDES[step.kind];
  return [
    h("summary", lead && h("b", lead), !step.ok && chip("damaged", "bad"), step.headline ?? step.text),
    h("pre", said(step.text, WHOLE)),
  ];
}

function spoken(moment, step, tokens) {
  return [
    note(
      h("b", step.speaker),
      ` ${joined(when(step.time), tokens > 0 && `${number(tokens)} tokens`)} `,
      moment.eventLink(step.position),
    ),
    step.prose ? markdown(step.prose) : h("span.whole", said(step.text, WHOLE)),
  ];
}

/** `findings` are the audit's. A reply is given the tokens of the model calls since the last one. */
export function transcript(moment, steps, findings) {
  const within = Map.groupBy(steps, (it) => (it.depth ? it.parent : null));
  const flags = Map.groupBy(findings, (it) => it.position);
  const isSought = (step) => step.position === moment.place.step;
  const holdsIt = (step) => isSought(step) || within.get(step.position)?.some(holdsIt);
  const level = (parent) => {
    let tokens = 0;
    return (within.get(parent) ?? []).flatMap((step) => {
      if (step.bare) {
        tokens += step.tokens?.total ?? 0;
        return level(step.position);
      }
      const attributes = { "data-key": step.id, class: isSought(step) && "sought" };
      const flagged = (flags.get(step.position) ?? []).map((it) => finding(moment, it));
      if (step.kind === "reply") {
        const spent = tokens;
        tokens = 0;
        return h(".step.spoken", attributes, spoken(moment, step, spent), flagged);
      }
      if (step.kind === "prompt" || step.kind === "command") {
        return h(".step.spoken.prompt", attributes, spoken(moment, step), flagged);
      }
      const isCall = step.kind === "tool" || step.kind === "model";
      const body = isCall ? call(step, level(step.position)) : aside(step);
      return [h("details.step", { ...attributes, open: holdsIt(step) }, body), ...flagged];
    });
  };
  return level(null);
}
