// What the browser keeps for us. The page works without it, where storage is turned off.

function shelf(storage) {
  return {
    get(name) {
      try {
        return storage().getItem(`dreamledger.${name}`);
      } catch {
        return null;
      }
    },
    set(name, value) {
      try {
        if (value) storage().setItem(`dreamledger.${name}`, value);
        else storage().removeItem(`dreamledger.${name}`);
      } catch {
        // It then lasts until the page is closed.
      }
    },
  };
}

export const forTab = shelf(() => sessionStorage);
export const forGood = shelf(() => localStorage);
