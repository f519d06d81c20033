// What a view is given: the ledger as it stood at one position, and ways to go elsewhere.

import { h } from "./dom.js";
import { older, once } from "../parts/widgets.js";

const PAGE = 30;

export class Moment {
  /** `time` is the clock that drift and decay go by: `now`, or when the last event happened. */
  static async of(app, now, upto = app.position) {
    const { place, head, live, reader } = app;
    const { position, result } = await reader.reply("ledger.log", {
      at: upto,
      limit: 1,
      within: 2,
    });
    const event = result.events[0] ?? null;
    const time = live || !event ? now : event.happened;
    return Object.assign(new Moment(), {
      app,
      reader,
      place,
      head,
      live,
      at: position,
      event,
      time,
      now,
      damage: new Set(),
    });
  }

  async read(name, given) {
    const result = await this.reader.read(name, { ...given, at: this.at });
    const problems = (result.events ?? []).map((event) => event.problem);
    for (const it of [...(result.damaged ?? []), ...problems]) if (it) this.damage.add(it);
    return result;
  }

  /** New events leave a list as long as it was. A scrub takes it back to its first page. */
  list(slot, given, page, fill) {
    return this.reader.list(slot, JSON.stringify([this.place.at, given]), page, fill);
  }

  browse(list, field, { limit = PAGE, fill = limit, ...given } = {}) {
    return this.list(
      list,
      given,
      async (before) => {
        const page = await this.read("ledger.browse", { list, limit, before, ...given });
        return { items: page[field], next: page.next };
      },
      fill,
    );
  }

  /** Newest first. */
  log(slot, given, limit = PAGE) {
    return this.list(
      slot,
      given,
      async (before) => {
        const page = await this.read("ledger.log", { ...given, limit, before, within: 5000 });
        return { items: page.events.toReversed(), next: page.earlier };
      },
      limit,
    );
  }

  /** For an operation that gives the latest `limit`, oldest first. */
  latest(name, field, limit = PAGE) {
    return this.list(name, null, async (cursor) => {
      const most = (cursor ?? 0) + limit;
      const all = (await this.read(name, { limit: most + 1 }))[field].toReversed();
      return { items: all.slice(most - limit, most), next: all.length > most ? most : null };
    });
  }

  /** For what came all at once, and is too long to draw at once. */
  async some(slot, all, draw, size = PAGE) {
    const list = await this.list(slot, null, (from) => {
      const to = (from ?? 0) + size;
      return { items: all.slice(to - size, to), next: to < all.length ? to : null };
    });
    return [await Promise.all(list.items.map(draw)), older(list, `Show more of ${all.length}`)];
  }

  /** It covers the whole ledger, so a scrub only moves the cursor along it. */
  series(id, days) {
    const time = days ? this.now : null;
    return this.reader.soon(`series ${id}`, "ledger.series", { id, days, time, at: this.head })
      .result;
  }

  eventLink(position, label = `#${position}`) {
    return h("a.ref", { href: this.app.linkTo("events", { event: position }) }, label);
  }

  memoryLink(position, label = `#${position}`) {
    return h("a.ref", { href: this.app.linkTo("memory", { memory: position }) }, label);
  }

  /** Goes to just after the command that holds an event. */
  async jumpTo(position) {
    const { events } = await this.reader.read("ledger.log", {
      after: position - 1,
      limit: 500,
      at: this.head,
    });
    const own = events.filter((event) => event.command === events[0].command);
    this.app.scrub(own.at(-1)?.position ?? position);
  }

  jump(position, label = `#${position}`) {
    const title = `Go to #${position}`;
    return h("button.link.ref", { title, onclick: () => this.jumpTo(position) }, label);
  }

  /** `then` is given the result, and gives the changes to the address that will show it. */
  action(label, name, given, done, { then, ...attributes } = {}) {
    const onclick = () => once(() => this.app.act(name, given, done, then));
    return h("button.act", { onclick, ...attributes }, label);
  }
}
