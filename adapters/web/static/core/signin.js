// Taking the token out of the address, and asking for one when it is missing or wrong.

import { Api } from "./api.js";
import { h, show } from "./dom.js";
import { forGood, forTab } from "./stored.js";
import { icon } from "../parts/icons.js";
import { command } from "../parts/widgets.js";

const WANTED_MS = 15 * 60_000;

/** The link that signs in names no moment, and may open in another tab than a shared link did. */
function keepTheMoment(role) {
  if (location.hash.length > 1) forGood.set(`${role} wanted`, `${Date.now()}${location.hash}`);
}

function returnToTheMoment(role) {
  const [, when, hash] = forGood.get(`${role} wanted`)?.match(/^(\d+)(#.*)/) ?? [];
  forGood.set(`${role} wanted`, null);
  if (!location.hash && Date.now() - when < WANTED_MS) history.replaceState(null, "", hash);
}

function takeToken() {
  const address = new URLSearchParams(location.hash.slice(1));
  const token = address.get("token");
  if (token !== null) {
    address.delete("token");
    const rest = address.toString();
    history.replaceState(null, "", location.pathname + (rest && `#${rest}`));
  }
  return token;
}

async function admit(role, token) {
  if (!/^[ -~]+$/.test(token)) throw new Error("That is not a token.");
  const api = new Api(token);
  const found = await api.role().catch((error) => {
    throw error.code === "unauthorized" ? new Error("That token is not this ledger's.") : error;
  });
  if (found !== role)
    throw new Error(`That is the ${found}'s token. This page takes the ${role}'s.`);
  forTab.set(role, token);
  returnToTheMoment(role);
  return api;
}

function ask(role, problem, attempt) {
  keepTheMoment(role);
  const onsubmit = (event) => {
    event.preventDefault();
    const given = event.target.elements.token.value.trim();
    event.target.reset();
    const link = given.match(/#(token=.*)/);
    attempt(link ? new URLSearchParams(link[1]).get("token") : given);
  };
  show(
    document.getElementById("gate"),
    h(
      "main.card.signin",
      icon("moon"),
      h("h1", role === "player" ? "Take your seat" : "Sign in"),
      h("p", "Open the link that this prints, or paste it below. Add the --ledger that serve has."),
      command(`dreamledger token ${role === "player" ? "player " : ""}--url`),
      h(
        "form.row",
        { onsubmit },
        h("input", {
          name: "token",
          type: "password",
          required: true,
          autocomplete: "off",
          "aria-label": "Token",
          placeholder: `The ${role}'s token`,
        }),
        h("button.primary", "Sign in"),
      ),
      problem && h("p.bad", { role: "alert" }, problem),
    ),
  );
}

/** Gives the API once the page has a token of its own role. It keeps no other. */
export function signIn(role) {
  return new Promise((resolve) => {
    let signedIn = false;
    async function attempt(token) {
      if (!token) return ask(role, null, attempt);
      try {
        const api = await admit(role, token);
        if (signedIn) return location.reload();
        signedIn = true;
        document.getElementById("gate").replaceChildren();
        document.getElementById("page").hidden = false;
        resolve(api);
      } catch (error) {
        if (error.code !== "offline") forTab.set(role, null);
        if (signedIn) location.reload();
        else ask(role, error.message, attempt);
      }
    }
    addEventListener("hashchange", () => {
      const token = takeToken();
      if (token) attempt(token);
      else if (!signedIn) keepTheMoment(role);
    });
    attempt(takeToken() ?? forTab.get(role));
  });
}

/** For a token that has stopped working. */
export function signOut(role) {
  forTab.set(role, null);
  location.reload();
}
