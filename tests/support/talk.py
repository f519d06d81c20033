"""A user who types to a harness, without the harness."""

from itertools import count

from support.transcripts import claude, save


class Talk:
    def __init__(self, ledger, clock, folder):
        self._ledger, self._clock, self._file = ledger, clock, folder / "talk.jsonl"
        self._numbers = count()

    def __call__(self, prompt, reply=None, session="s1", project="/srv/shop", **more):
        self._clock.advance(minutes=1)
        more = {"cwd": project, "timestamp": self._clock().isoformat()} | more
        said = (("user", prompt), ("assistant", reply))
        lines = [claude(next(self._numbers), *it, session, **more) for it in said if it[1]]
        self._ledger.memory.ingest(str(save(self._file, *lines)))

    def rules(self):
        return [
            it.text for it in self._ledger.memory.list(layer="directive", status="active").memories
        ]

    def brief(self, project="/srv/shop", **more):
        return self._ledger.memory.brief(project=project, **more).text

    def remind(self, prompt, session="new"):
        return self._ledger.memory.remind(prompt, project="/srv/shop", session=session).text

    def dream(self):
        return self._ledger.dream.run(force=True)
