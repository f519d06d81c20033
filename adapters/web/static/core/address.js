// The address holds the view, the position and the pins, so that any moment can be linked to.

const POSITIONS = ["at", "a", "b", "event", "memory", "step"];
const WRITE_MS = 120;

export function readAddress() {
  const place = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  delete place.token;
  for (const name of POSITIONS) {
    if (/^\d{1,15}$/.test(place[name])) place[name] = Math.max(Number(place[name]), 1);
    else delete place[name];
  }
  return place;
}

export function addressOf(place) {
  const given = Object.entries(place).filter(([, value]) => value);
  return `#${new URLSearchParams(given)}`;
}

let waiting = null;
let written = 0;

/** Browsers refuse a page that rewrites its address on every frame of a drag. */
export function writeAddress(place, push) {
  clearTimeout(waiting);
  const write = () => {
    written = performance.now();
    history[push ? "pushState" : "replaceState"](null, "", addressOf(place));
  };
  if (push || performance.now() - written > WRITE_MS) write();
  else waiting = setTimeout(write, WRITE_MS);
}

export const dropPendingAddress = () => clearTimeout(waiting);
