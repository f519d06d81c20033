import { svg } from "../core/dom.js";

const PATHS = {
  moon: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5Z",
  theme: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18v18M12 8h7M12 12h9M12 16h7",
  sessions: "M4 5h16v11H10l-5 4v-4H4V5Zm4 4h8M8 12h5",
  more: "M12 5v14M5 12h14",
  less: "M5 12h14",
  events: "M9 6h11M9 12h11M9 18h11M4.5 6h.01M4.5 12h.01M4.5 18h.01",
  memory: "m12 3 9 5-9 5-9-5 9-5ZM3 12.5l9 5 9-5M3 17l9 5 9-5",
  table: "m12 2 9 5v10l-9 5-9-5V7l9-5Zm0 5-5 9h10l-5-9ZM12 2v5M3 17l4-1m14 1-4-1",
  progress: "m12 3 2.7 5.8 6.3.8-4.6 4.3 1.2 6.3L12 17l-5.6 3.2 1.2-6.3L3 9.6l6.3-.8L12 3Z",
  trees: "M4 3h6v5H4zM14 10h6v4h-6zM14 17h6v4h-6zM7 8v11h7M7 12h7",
  diff: "M12 3v10M7 8h10M7 19h10",
  play: "M7 4.5v15l12-7.5-12-7.5Z",
  pause: "M8 5v14M16 5v14",
  back: "m14.5 6-6 6 6 6",
  forward: "m9.5 6 6 6-6 6",
  pin: "M12 16v6M8 3h8l-1 7 3 3v3H6v-3l3-3-1-7Z",
  close: "m6 6 12 12M18 6 6 18",
  check: "m5 12.5 4.5 4.5L19 7.5",
  shield: "m12 3 8 3v6c0 4.5-3.3 7.7-8 9-4.7-1.3-8-4.5-8-9V6l8-3Zm-3.5 9 2.5 2.5 4.5-5",
  warning: "M12 4 2.5 20h19L12 4Zm0 6v4.5m0 2.8v.01",
  undo: "M9 14 4 9l5-5M4 9h10a6 6 0 0 1 0 12h-3",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
};
PATHS.dreams = PATHS.moon;

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
