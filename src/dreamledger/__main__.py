"""The `dreamledger` command's way in. A hook goes round click, which is slow and can exit 2."""

import gc
import sys
from collections.abc import Callable
from functools import partial


def _is_hook(words: list[str]) -> bool:
    for at, word in enumerate(words):
        is_value = at and words[at - 1] in ("--ledger", "--role")
        if not word.startswith("-") and not is_value:
            # A flag that we do not know may have a value, and must not make a hook fail.
            unknown = any(
                it.startswith("-") and it.split("=")[0] not in _KNOWN for it in words[:at]
            )
            return (word == "hook" or (unknown and "hook" in words)) and "--help" not in words
    return words[-1:] == ["hook"]


_KNOWN = ("--ledger", "--role", "--json")


def main() -> None:
    # Imports make no garbage. Looking for it in them, then and at exit, slows a short run.
    gc.disable()
    run: Callable[[], None]
    if _is_hook(sys.argv[1:]):
        from dreamledger.adapters.hooks.main import main as hook

        run = partial(hook, sys.argv[1:])
    else:
        from dreamledger.adapters.cli.main import main as run
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    try:
        run()
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
