// Reads, remembered: the past does not change, so a view can be drawn again for nothing.

const KEPT = 400;
const REST_MS = 200;
const PAGES_UNASKED = 40;

export class Reader {
  #replies = new Map();
  #slow = new Map();
  #lists = new Map();

  constructor(api, redraw) {
    this.api = api;
    this.redraw = redraw;
  }

  /** After an erasure, which alone reaches into the past. */
  forget() {
    this.#replies.clear();
    this.#slow.clear();
  }

  reply(name, given) {
    const key = JSON.stringify([name, given]);
    const reply = this.#replies.get(key) ?? this.api.call(name, given);
    this.#replies.delete(key);
    this.#replies.set(key, reply);
    reply.catch(() => this.#replies.delete(key));
    if (this.#replies.size > KEPT) this.#replies.delete(this.#replies.keys().next().value);
    return reply;
  }

  async read(name, given) {
    return (await this.reply(name, given)).result;
  }

  /** For what a scrub must not wait on: gives the last answer in `slot`, and fetches the next. */
  soon(slot, name, given) {
    const held = this.#slow.get(slot) ?? {};
    this.#slow.set(slot, held);
    const key = JSON.stringify(given);
    if (held.key !== key && !held.busy) {
      Object.assign(held, { key, busy: true });
      this.api
        .call(name, given)
        .then(
          ({ position, result }) => ({ position, result, error: null }),
          (error) => ({ error }),
        )
        .then((outcome) => {
          Object.assign(held, outcome, { busy: false });
          setTimeout(this.redraw);
        });
    }
    return held;
  }

  /**
   * The pages of a list that have been asked for. `page(cursor)` gives `{items, next}`.
   * A list that is short of `fill` items looks further back by itself, once the scrubbing rests.
   */
  async list(slot, version, page, fill = 0) {
    let held = this.#lists.get(slot);
    if (held?.version !== version) {
      clearTimeout(held?.timer);
      held = { version, pages: 1, asked: 1, unasked: PAGES_UNASKED };
      this.#lists.set(slot, held);
    }
    const items = [];
    let next = null;
    for (let count = 0; count < held.pages && (next || !count); count++) {
      const found = await page(next);
      items.push(...found.items);
      next = found.next;
    }
    const searching = Boolean(next) && items.length < fill * held.asked && held.unasked > 0;
    const turn = (changes) => {
      Object.assign(held, changes, { pages: held.pages + 1 });
      this.redraw();
    };
    clearTimeout(held.timer);
    if (searching) {
      const wait = held.pages > 1 ? 0 : REST_MS;
      held.timer = setTimeout(() => turn({ unasked: held.unasked - 1 }), wait);
    }
    const more = () => turn({ asked: held.asked + 1, unasked: PAGES_UNASKED });
    return { items, next, searching, more };
  }
}

/** Runs `work` now or, if it is running, once more when it ends. A drag thus never queues up. */
export function latest(work) {
  let running = null;
  let again = false;
  return () => {
    again = true;
    running ??= (async () => {
      try {
        await null;
        while (again) {
          again = false;
          await work();
        }
      } finally {
        running = null;
      }
    })();
    return running;
  };
}
