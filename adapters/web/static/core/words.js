// Numbers and times, for people.

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat(undefined, {
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
});
const EXACT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const RELATIVE = new Intl.RelativeTimeFormat("en");

export const ERASED = "(erased)";
export const number = (value) => value.toLocaleString("en");
export const day = (time) => DAY.format(new Date(time));
export const moment = (time) => MOMENT.format(new Date(time));
export const exactly = (time) => EXACT.format(new Date(time));
export const percent = (share) => `${Math.round(share * 100)}%`;
export const spaced = (name) => name.replaceAll("_", " ");
export const positionOf = (id) => Number.parseInt(id, 10);
export const domainOf = (type) => type.split(".")[0];
export const plural = (count, one, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;
export const clipped = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);

export function relative(time, now) {
  const minutes = (new Date(time) - new Date(now)) / 60_000;
  if (Math.abs(minutes) < 90) return RELATIVE.format(Math.round(minutes), "minute");
  if (Math.abs(minutes) < 48 * 60) return RELATIVE.format(Math.round(minutes / 60), "hour");
  return RELATIVE.format(Math.round(minutes / 1440), "day");
}

export function span(seconds) {
  for (const [unit, size] of Object.entries({ d: 86_400, h: 3600, min: 60 })) {
    if (seconds >= 2 * size) return `${Math.round(seconds / size)} ${unit}`;
  }
  return `${Math.round(seconds)} s`;
}

export const joined = (...parts) => parts.filter(Boolean).join(" · ");

export function plain(value) {
  if (value === null || value === undefined) return "none";
  if (Array.isArray(value)) return value.map(plain).join(", ") || "none";
  return typeof value === "object"
    ? JSON.stringify(value, null, 1).replace(/\n */g, " ")
    : `${value}`;
}

/** The free text of an event, on one line. */
export function wordsOf(event) {
  if (event.erased) return ERASED;
  const { speaker, origin, quote, ...rest } = event.text;
  return clipped((speaker ? `${speaker}: ` : "") + Object.values(rest).join(" · "), 300);
}
