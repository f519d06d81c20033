"""Backups and restores, and damage that a salvage must get past. Life goes on in the result."""

from copy import deepcopy
from pathlib import Path

from support.ledgers import database


class Losses:
    def __init__(self, simulation):
        self._it, self._pick, self._backups = simulation, simulation.chance.choice, []

    def act(self):
        self._pick([self._back_up] * 3 + [self._restore] * 2 + [self._salvage])()

    def _place(self, name):
        return self._it.home / f"{name}-{self._it.number}"

    def _back_up(self):
        it = self._it
        it.last = "ledger.backup"
        made = it.ledger.backup(folder := self._place("backup"))
        assert made.ok and made.head == it.ledger.anchor().head, "a backup is not of the present"
        self._backups.append((folder, it.ledger.anchor(), deepcopy(it.past), it.kept_words()))
        it.tally["backups"] += 1

    def _restore(self):
        """The backup takes the ledger's place, whole, and what it replaces is kept, whole."""
        if not self._backups:
            return
        it, (folder, anchor, past, words) = self._it, self._backups[-1]
        it.last, before = ("ledger.restore", folder), it.ledger.anchor()
        if self._pick([True, False]):
            cut = self._place("cut")
            it.crash(lambda: it.ledger.restore(folder, aside=cut), range(1, 40))
            now = it.ledger.anchor() if (it.folder / "ledger.db").exists() else None
            assert now in (before, anchor, None), "a restore that was cut short mixed two ledgers"
            if now != before:
                self._check_kept(cut, before)
            elif self._pick([True, False]):
                return  # The user thinks better of it.
            before = now
        restored = it.ledger.restore(folder)
        assert restored.verification.ok and it.ledger.anchor() == anchor, "not the backup's history"
        assert it.kept_words() == words, "a restore changed the backup's words"
        if before:
            self._check_kept(restored.aside, before)
        self._go_on(past)
        it.tally["restores"] += 1

    def _check_kept(self, folder, anchor):
        with self._it.open(folder) as aside:
            is_kept = (Path(folder) / "ledger.db").exists() and aside.anchor() == anchor
        assert is_kept, "what a restore replaced was not kept"

    def _salvage(self):
        """One damaged byte costs the event that it is in, at most."""
        it, before = self._it, self._it.events()
        hurt = self._pick(before[1:])
        it.last = "ledger.salvage", hurt.position, hurt.type
        it.reopen()
        with database(it.folder) as db:
            where = "stored_events WHERE rowid = ?"
            [[record]] = db.execute(f"SELECT state FROM {where}", [hurt.position])
            at = it.chance.randrange(len(record))
            record = record[:at] + bytes([record[at] ^ 1]) + record[at + 1 :]
            db.execute(
                "UPDATE stored_events SET state = ? WHERE rowid = ?", [record, hurt.position]
            )
        assert not it.ledger.verify().ok, "damage goes unnoticed"
        saved = it.ledger.salvage(self._place("saved"))
        lost = {*saved.lost, *saved.lost_texts, *range(len(before), 0, -1)[: saved.cut_off]}
        lost -= {it.position for it in before if it.erased} - {hurt.position}
        assert saved.ok and lost <= {hurt.position}, f"a salvage lost {lost}"
        it.ledger.restore(saved.folder)
        for old, new in zip(before, it.events(), strict=False):
            if old.position not in lost:
                same = (old.id, old.type, old.text) == (new.id, new.type, new.text)
                assert same, f"a salvage changed #{old.position}"
        past = it.past
        past.lost |= dict.fromkeys(lost, hurt.type)
        past.seen = {at: seen for at, seen in past.seen.items() if at < hurt.position}
        past.last_erasure = it.ledger.anchor().length
        self._go_on(past)
        it.tally["salvages"] += 1
        it.tally["events lost"] += len(lost)

    def _go_on(self, past):
        """As often as not, in the process that had the other history open."""
        self._it.go_back_to(past, reopening=self._pick([True, False]))
