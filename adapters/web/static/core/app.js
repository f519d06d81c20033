// Where in history the page stands, and every way of moving from there.

import { addressOf, dropPendingAddress, readAddress, writeAddress } from "./address.js";
import { Reader } from "./reader.js";
import { toast } from "../parts/widgets.js";

const PLAY_MS = 420;
const PLAY_STEPS = 400;
const COMMAND_PAGE = 50;

export class App {
  head = 1;
  /** The last event of the moment that is shown. */
  event = null;
  connected = true;
  playing = false;
  place = readAddress();
  #rewound = false;
  #steps = Promise.resolve();
  #player = null;

  constructor(api, redraw) {
    Object.assign(this, { api, redraw, reader: new Reader(api, redraw) });
    addEventListener("hashchange", () => {
      dropPendingAddress();
      const view = this.place.view;
      this.place = readAddress();
      if (view !== this.place.view) scrollTo(0, 0);
      redraw();
    });
  }

  get live() {
    return !this.place.at;
  }

  get position() {
    return Math.min(this.place.at ?? this.head, this.head);
  }

  /** Another view keeps the position and the pins, and nothing else. */
  #placeOf(view, more) {
    const { at, a, b } = this.place;
    return { view, at, a, b, ...more };
  }

  linkTo(view, more) {
    return addressOf(this.#placeOf(view, more));
  }

  open(view, more) {
    this.#move(this.#placeOf(view, more), true);
    scrollTo(0, 0);
  }

  set(changes, push = false) {
    return this.#move({ ...this.place, ...changes }, push);
  }

  #move(place, push) {
    this.place = place;
    writeAddress(place, push);
    return this.redraw();
  }

  #seek(position) {
    const at = position >= this.head ? null : Math.max(position, 1);
    if (at) this.#earnRewind();
    return this.set({ at, event: null });
  }

  scrub(position) {
    this.playing = false;
    return this.#seek(position);
  }

  /** A step is a whole command, since no state lies between the events of one. */
  step(direction) {
    this.playing = false;
    this.#steps = this.#steps
      .then(async () => void this.#seek(await this.#neighbour(direction)))
      .catch((error) => toast(error.message, "bad"));
  }

  async #neighbour(direction) {
    const endOf = async (at) => (await this.reader.reply("ledger.log", { at, limit: 1 })).position;
    let after = await endOf(this.position);
    if (direction < 0) return endOf(Math.max(after - 1, 0));
    for (let command; ;) {
      const { events } = await this.reader.read("ledger.log", {
        after,
        limit: COMMAND_PAGE,
        at: this.head,
      });
      if (!events.length) return after;
      for (const event of events) {
        command ??= event.command;
        if (event.command !== command) return after;
        after = event.position;
      }
    }
  }

  /** From the start, if there is nothing ahead. A long history is played in strides. */
  play(playing) {
    this.playing = playing;
    const player = (this.#player = Symbol());
    const current = () => this.playing && this.#player === player;
    const frames = async () => {
      await (playing && this.live ? this.#seek(1) : this.redraw());
      while (current() && !this.live) {
        await new Promise((resolve) => setTimeout(resolve, PLAY_MS));
        const stride = this.position + Math.floor(this.head / PLAY_STEPS);
        const next = Math.max(await this.#neighbour(1), stride);
        if (current()) await this.#seek(next);
      }
    };
    frames()
      .catch((error) => toast(error.message, "bad"))
      .finally(() => {
        if (this.#player === player) this.playing = false;
        this.redraw();
      });
  }

  pin() {
    const { a, b } = this.place;
    if (!a || b) {
      this.set({ a: this.position, b: null });
      toast(`Pinned #${this.position}. Move, and pin again to compare.`, "accent");
    } else if (a === this.position) this.set({ a: null });
    else this.open("diff", { a: Math.min(a, this.position), b: Math.max(a, this.position) });
  }

  /** A write lands at the end of the ledger, so that is where the page goes to show it. */
  async act(name, given, done, then) {
    try {
      const { position, result } = await this.api.call(name, given);
      this.head = Math.max(this.head, position);
      toast(result.changed === false ? "It was so already." : done);
      for (const problem of result.problems ?? []) toast(problem, "bad");
      if (name === "ledger.erase") this.reader.forget();
      this.place = { ...this.place, ...then?.(result) };
      await this.scrub(this.head);
    } catch (error) {
      toast(error.message, "bad");
    }
  }

  async #earnRewind() {
    if (this.#rewound) return;
    this.#rewound = true;
    try {
      const { result } = await this.api.call("progress.record", { event: "rewind" });
      for (const name of result.unlocked) toast(`Achievement unlocked: ${name}`, "progress");
    } catch {
      // A ledger that cannot be written to can still be looked at.
    }
  }
}
