"""Files and ledgers for a target to try its input on."""

import shutil
from contextlib import contextmanager

from dreamledger import InvalidInput, Refused
from support.ledgers import open_ledger


def saved(home, name, text):
    (home / name).parent.mkdir(exist_ok=True)
    (home / name).write_bytes(text.encode(errors="surrogatepass"))
    return home / name


def valid(text):
    """For a parser that stands behind the check for lone surrogates."""
    return text.encode(errors="replace").decode()


def copies(home, prepare=lambda ledger: None):
    """Gives a function that opens a new copy of one ledger."""
    with open_ledger(home / "original", seed=1) as ledger:
        ledger.memory.observe("It begins")
        prepare(ledger)

    def copy():
        for folder in ("copy", "state"):
            shutil.rmtree(home / folder, ignore_errors=True)
        return open_ledger(shutil.copytree(home / "original", home / "copy"), seed=2)

    return copy


@contextmanager
def never_refused(why):
    try:
        yield
    except (InvalidInput, Refused) as error:
        raise AssertionError(f"{why}: {error}") from error
