// The daemon, as one role sees it.

const RETRY_MS = 1500;

export class Failure extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

export class Api {
  #headers;

  constructor(token) {
    this.#headers = { Authorization: `Bearer ${token}` };
  }

  async #fetch(path, options) {
    let response;
    try {
      response = await fetch(`/api/v1/${path}`, { ...options, headers: this.#headers });
    } catch {
      const message = "The daemon does not answer. Start it with `dreamledger serve`.";
      throw new Failure({ code: "offline", message });
    }
    if (response.ok) return response;
    const unexplained = { code: "failed", message: `The daemon answered ${response.status}.` };
    throw new Failure((await response.json().catch(() => ({}))).error ?? unexplained);
  }

  /** The owner is also told which ledger is served. */
  async role() {
    this.served = await (await this.#fetch("role")).json();
    return this.served.role;
  }

  /** Gives `{position, result}`. Arguments that are null are left out. */
  async call(name, given = {}) {
    const body = JSON.stringify(given, (_, value) => value ?? undefined);
    const path = name.startsWith("page/") ? name : `ops/${name}`;
    return (await this.#fetch(path, { method: "POST", body })).json();
  }

  /** Tells of new events, and of each connection and its loss. A hidden tab holds none open. */
  async follow({ onEvents, onConnected, onLost }) {
    for (;;) {
      const hidden = new AbortController();
      const changed = new Promise((resolve) => {
        document.addEventListener("visibilitychange", resolve, { once: true });
      });
      if (document.hidden) {
        await changed;
        continue;
      }
      changed.then(() => hidden.abort());
      try {
        const response = await this.#fetch("events", { signal: hidden.signal });
        onConnected();
        await readEvents(response, onEvents);
        onLost({ code: "offline" });
      } catch (error) {
        if (hidden.signal.aborted) continue;
        onLost(error);
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

async function readEvents(response, onEvents) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const messages = (rest + part.value).split("\n\n");
    rest = messages.pop();
    const events = messages
      .filter((message) => message.startsWith("id: "))
      .map((message) => JSON.parse(message.slice(message.indexOf("\ndata: ") + 7)));
    if (events.length) onEvents(events);
  }
}
