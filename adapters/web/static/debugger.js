// The owner's page: the timeline, and one view of the ledger as it stood there.

import { App } from "./core/app.js";
import { h, show } from "./core/dom.js";
import { Moment } from "./core/moment.js";
import { latest } from "./core/reader.js";
import { signIn, signOut } from "./core/signin.js";
import { Badge } from "./parts/badge.js";
import { icon } from "./parts/icons.js";
import { Timeline } from "./parts/timeline.js";
import { command, empty, nameTheLedger, note, themeButton } from "./parts/widgets.js";
import { diff } from "./views/diff.js";
import { dreams } from "./views/dreams.js";
import { events } from "./views/events.js";
import { memory } from "./views/memory.js";
import { progress } from "./views/progress.js";
import { sessions } from "./views/sessions.js";
import { table } from "./views/table.js";
import { trees } from "./views/trees.js";

const VIEWS = new Map(
  Object.entries({ sessions, events, memory, dreams, table, progress, trees, diff }),
);
const REVERIFIED_UP_TO = 20_000;
const SETTLE_MS = 800;
const TICK_MS = 60_000;

const part = (id) => document.getElementById(id);
const titled = (name) => name[0].toUpperCase() + name.slice(1);
const viewName = () => (VIEWS.has(app.place.view) ? app.place.view : firstView);
let firstView = "events";

part("theme").append(themeButton());
const api = await signIn("owner");
nameTheLedger(api.served.argument);
part("ledger").textContent = part("ledger").title = api.served.ledger ?? "";
const drawView = latest(view);
const app = new App(api, () => {
  drawFrame();
  return drawView();
});
const timeline = new Timeline(part("timeline"), app);
const badge = new Badge(part("badge"), api, {
  mayAnchor: true,
  open: (event) => app.open("events", { event }),
});
let clock = {};
let verifying = null;

/** It holds still between events and ticks, so that reads that go by it can be remembered. */
function now() {
  if (clock.head !== app.head) clock = { head: app.head, time: new Date().toISOString() };
  return clock.time;
}

function drawFrame() {
  timeline.draw();
  const names = [...VIEWS.keys()].filter((name) => name !== "diff" || app.place.b);
  show(
    part("tabs"),
    names.map((name) =>
      h(
        "a",
        { href: app.linkTo(name), "aria-current": name === viewName() && "page" },
        icon(name),
        titled(name),
      ),
    ),
  );
  document.title = `${titled(viewName())} · dreamledger`;
}

function damageNotice(messages, shownAt) {
  return h(
    "section.card.damage",
    { role: "alert", "data-key": "damage" },
    h("h2", "Part of this ledger is damaged"),
    [...messages].slice(0, 5).map((it) => h("p.bad", it.split(". `")[0])),
    note(
      shownAt ? `This view is as it stood at #${shownAt}. ` : "What can be read is shown. ",
      "This makes a sound ledger, in a new folder, from every event that can be read:",
    ),
    command("dreamledger salvage salvaged"),
  );
}

/** A view that damage keeps from being built is shown as it stood just before. */
async function bodyOf(name, damage, upto) {
  try {
    const moment = await Moment.of(app, now(), upto);
    const body = await VIEWS.get(name)(moment);
    if (!upto) app.event = moment.event;
    moment.damage.forEach((it) => damage.add(it));
    return [damage.size > 0 && damageNotice(damage, upto), body];
  } catch (error) {
    if (!error.code) console.error(error);
    if (error.code !== "damaged") return empty("warning", "This cannot be shown", error.message);
    damage.add(error.message);
    const before = Number(error.message.match(/#(\d+)/)?.[1]) - 1;
    return before > 0 && before < (upto ?? app.position)
      ? bodyOf(name, damage, before)
      : damageNotice(damage);
  }
}

async function view() {
  const [name, main, asked, damage] = [viewName(), part("view"), app.position, new Set()];
  main.setAttribute("aria-busy", "true");
  const body = await bodyOf(name, damage);
  if (damage.size) badge.doubt();
  if (name !== viewName()) return;
  show(main, h(".view", { "data-key": name }, h("h1.unseen", titled(name)), body));
  main.dataset.position = asked;
  main.setAttribute("aria-busy", "false");
  drawFrame();
  const sought = main.querySelector(".sought");
  if (sought && sought !== view.sought) sought.scrollIntoView({ block: "center" });
  view.sought = sought;
}

function reached(head) {
  app.head = head;
  app.redraw();
}

async function findHead() {
  const { position } = await api.call("ledger.log", { limit: 0 });
  reached(position);
}

function onKey(event) {
  const typing = event.target.matches("input:not([type=range]), textarea, select, dialog, dialog *");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const stride = (direction) => app.scrub(app.position + direction * Math.ceil(app.head / 20));
  const move = event.shiftKey ? stride : (direction) => app.step(direction);
  const onSlider = event.target === timeline.slider;
  const action = {
    ArrowLeft: () => move(-1),
    ArrowRight: () => move(1),
    ArrowDown: onSlider && (() => move(-1)),
    ArrowUp: onSlider && (() => move(1)),
    Home: () => app.scrub(1),
    End: () => app.scrub(app.head),
    " ": !event.target.matches("button, summary") && (() => app.play(!app.playing)),
    Escape: () => app.set({ event: null, memory: null }),
    p: () => app.pin(),
    "+": () => timeline.zoom(1),
    "-": () => timeline.zoom(-1),
    "/": () => document.querySelector("input[type=search]")?.focus(),
    ...Object.fromEntries([...VIEWS.keys()].map((name, n) => [n + 1, () => app.open(name)])),
  }[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
}

const recent = await api.call("session.list", { limit: 10 }).catch(() => null);
if (recent?.result.sessions.some((it) => it.tool_calls || it.project)) firstView = "sessions";
await findHead().catch(app.redraw);
drawView().then(badge.verify);
addEventListener("keydown", onKey);
part("skip").onclick = () => part("view").focus();
setInterval(() => {
  clock = {};
  if (app.live && !document.hidden) app.redraw();
}, TICK_MS);
api.follow({
  onEvents(arrived) {
    if (arrived.some((event) => event.type === "ledger.erased")) app.reader.forget();
    reached(Math.max(app.head, arrived.at(-1).position));
    clearTimeout(verifying);
    if (app.head <= REVERIFIED_UP_TO) verifying = setTimeout(badge.verify, SETTLE_MS);
  },
  async onConnected() {
    const [{ head }, wasLost] = [app, !app.connected];
    app.connected = true;
    await findHead().catch(app.redraw);
    if (head === app.head && !wasLost) return;
    app.reader.forget(); // Something may have been erased meanwhile.
    app.redraw();
    if (app.head <= REVERIFIED_UP_TO) badge.verify();
  },
  onLost(error) {
    if (error.code === "unauthorized") signOut("owner");
    app.connected = false;
    drawFrame();
  },
});
