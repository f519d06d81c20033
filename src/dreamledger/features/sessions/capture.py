"""Recording what a harness or a trace brings, once, whichever way it comes first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import count
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from dreamledger.domain.ledger import chain, limits
from dreamledger.domain.ledger.masking import mask, masked
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry
from dreamledger.domain.ledger.state import identity
from dreamledger.domain.memory import commands as memory
from dreamledger.domain.memory import privacy
from dreamledger.domain.memory.commands import Observe
from dreamledger.domain.memory.events import MemoryObserved
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.sessions import events
from dreamledger.domain.sessions.drafts import Tokens, branch, draft, model_called
from dreamledger.engine.operations import step
from dreamledger.engine.writer import Writer
from dreamledger.features.domains import Context
from dreamledger.features.memory.ports import Details, Origins, Said
from dreamledger.features.memory.scope import project_for_writing
from dreamledger.features.sessions.turns import as_memories, is_at_a_table
from dreamledger.replay.history import command_ending_at, entries, seal_at

_OPERATION = "memory.ingest"
_CLOCKS_DIFFER = timedelta(seconds=5)


class Outcome(NamedTuple):
    """`end` is where its command ends. `masked` counts the places, if it was added."""

    fate: Literal["added", "known", "withheld"]
    end: int = 0
    masked: int = 0


class Capture:
    """One run of a reader. A `late` turn is stored even if incognito has begun since."""

    def __init__(self, context: Context, project: str | None = None, late: bool = False) -> None:
        self._context, self._project, self._late = context, project, late
        self._withheld: set[str] = set()
        self._last_known: tuple[str, int] | None = None
        """The session being read, and the command of its last item, if that was known."""

    def take(self, writer: Writer, batch: Sequence[Said]) -> list[Outcome]:
        """The batch is in the order that it was said."""
        self._writer, self._steps = writer, dict[int, Entry]()
        writer.expect(key for said in batch for key in _keys_of(said))
        claimed: set[int] = set()
        known = [self._stored(said) for said in batch]
        hooked = [
            None if end else self._claim(it, claimed) for it, end in zip(batch, known, strict=True)
        ]
        following = _following(batch, [a or b for a, b in zip(known, hooked, strict=True)])
        return [self._take(*each) for each in zip(batch, hooked, following, strict=True)]

    def _stored(self, said: Said) -> int | None:
        keys = filter(None, (said.key, said.first_key, said.parent_key))
        end = next(filter(None, map(self._writer.used_at, keys)), None)
        if (
            end
            and said.origin
            and not self._writer.used_at(said.key)
            and self._context.texts_at(end)
        ):
            return None  # 0.1.0 masked this paragraph wrongly, so it is read as an edit.
        return end

    def _claim(self, said: Said, claimed: set[int]) -> int | None:
        """The first turn in the same words that a hook captured, and no transcript has matched."""
        state = self._context.state
        for alias in filter(None, (said.alias, said.first_alias)):
            for number in count(1) if self._writer.used_at(f"{alias}/1") else ():
                if (end := state.keys.find(chain.key_hash(f"{alias}/{number}"))) is None:
                    break
                at = self._step_of(end).seal.position
                if at not in claimed and not state.confirmed_steps.find(at):
                    claimed.add(at)
                    return end
        return None

    def _step_of(self, end: int) -> Entry:
        """The event that holds the words of the command that ends there."""
        if end not in self._steps:
            self._note(command_ending_at(self._context.ports.store, end))
        return self._steps[end]

    def _note(self, command: Sequence[Entry]) -> None:
        steps = (it for it in command if isinstance(it.event, events.Taken | MemoryObserved))
        found = next(steps, command[-1])
        if isinstance(found.event, events.Confirmed):
            [found] = entries(self._context.ports.store, found.event.step - 1, found.event.step)
        self._steps[command[-1].seal.position] = found

    def _position_of(self, key: str | None) -> int | None:
        end = self._writer.used_at(key) if key else None
        return self._step_of(end).seal.position if end else None

    def _take(self, said: Said, hooked: int | None, following: int | None) -> Outcome:
        end = self._stored(said)
        if end or hooked:
            self._confirm(said, end, hooked)
            if said.step and not said.step.agent:
                self._last_known = said.session, end or hooked or 0
            return Outcome("known", end or hooked or 0)
        if self._is_withheld(said):
            self._withheld.add(said.key)  # A fork may hold a copy, under another session.
            return Outcome("withheld")
        text, places = mask(said.text)
        said = replace(said, text=text, speaker=said.speaker and masked(said.speaker))

        def decide(context: Context, command: Observe, call: CommandContext) -> list[Draft]:
            project, drafts = project_for_writing(context, command.project, call)
            if said.step is None:
                return drafts + list(_observations(context, said, project))
            drafts += self._fork(said, said.step)
            made = self._drafts(said, said.step, project, following)
            # A turn with no time could be of any age, and an echo attends to nothing.
            return as_memories(context, drafts, made, call, bool(said.time) and not said.echo)

        command = self._run(said, decide, said.key)
        self._note(command)
        return Outcome("added", command[-1].seal.position, said.masked + places)

    def _run(self, said: Said, decide: Any, key: str | None) -> Sequence[Entry]:
        time = said.time.isoformat() if said.time else None
        command = Observe(said.text, project=self._project or said.folder, key=key, time=time)
        return self._writer.run(_OPERATION, step(decide, unguarded=self._late), command)[0]

    def _is_withheld(self, said: Said) -> bool:
        if said.origin is not None:
            return False
        if said.key in self._withheld or (said.step and said.step.inherited):
            return True
        context = self._context
        now = context.ports.clock()
        return privacy.withheld(context.state, said.session, said.time, now) or any(
            self._is_copied(said, session)
            for session in privacy.hidden_at(context.state, said.time)
            if said.transcript and said.step and said.step.kind != "fork"
        )

    def _is_copied(self, said: Said, session: str) -> bool:
        """A fork repeats its parent's lines, also those that were said incognito."""
        is_there = self._context.port(Origins).is_copied(said, session)
        last = self._last_known
        shared = last and last[0] == said.session and self._step_of(last[1]).seal.session
        parents = shared, self._context.state.parent_sessions.find(said.session)
        return session in parents if is_there is None else is_there

    def _confirm(self, said: Said, end: int | None, hooked: int | None) -> None:
        """Gives a hook's turn the transcript's key too, and a hook's call its failure."""
        event = None
        if hooked and not end:
            event = events.Confirmed(self._step_of(hooked).seal.position)
        elif end and said.step and said.step.kind == "result" and said.step.ok is False:
            stored = self._step_of(end).event
            if isinstance(stored, events.ToolReturned) and stored.ok is None and stored.call:
                is_news = not self._context.state.confirmed_steps.find(stored.call)
                event = events.Confirmed(stored.call, ok=False) if is_news else None
        if event and not privacy.is_incognito(self._context.state, said.session):
            made = Draft(event, session=said.session)
            self._run(replace(said, text=""), lambda *_: [made], None if end else said.key)

    def _fork(self, said: Said, details: Details) -> list[Draft]:
        """A session whose first new step follows another session's is a fork of that one."""
        state, last = self._context.state, self._last_known
        if details.kind == "fork":
            return branch(state, said.session, details.call or "", "fork", None)
        self._last_known = None
        if last is None or last[0] != said.session:
            return []
        shared = self._step_of(last[1]).seal
        return branch(state, said.session, shared.session or said.session, "fork", shared.position)

    def _drafts(
        self, said: Said, details: Details, project: int | None, following: int | None
    ) -> list[Draft]:
        later = self._step_of(following).seal if following else None
        # A transcript may repeat an old line, which says nothing of where a new one belongs.
        in_order = later and (not said.time or said.time <= later.happened + _CLOCKS_DIFFER)
        place: dict[str, Any] = {
            "project": project,
            "parent": self._position_of(details.parent),
            "agent": details.agent,
            "before": later.position if later and in_order else None,
        }
        turn: dict[str, Any] = place | {"remembered": details.remembered and bool(said.text)}
        texts = {"text": said.text, "speaker": said.speaker}
        event: events.Taken
        match details.kind:
            case "fork":
                return []
            case "prompt":
                is_user = said.source == "user" and self._context.role == "owner"
                event = events.Prompted(
                    by="agent" if not is_user else "script" if details.headless else "user",
                    program=details.program,
                    harness=details.harness,
                    **turn,
                )
            case "reply":
                event = events.Replied(**turn)
            case "notice":
                event = events.Noticed(**turn)
            case "tool":
                event, texts["folder"] = events.ToolCalled(**turn), said.folder
            case "result":
                turn["parent"] = turn["before"] = None  # Its call has the place.
                event = events.ToolReturned(
                    call=self._position_of(details.call),
                    ok=details.ok,
                    milliseconds=details.milliseconds,
                    started=details.started,
                    **turn,
                )
            case "model":
                tokens, ok = Tokens(*details.tokens), details.ok is not False
                event = model_called(tokens, ok=ok, milliseconds=details.milliseconds, **place)
            case "compaction":
                event = events.Compacted(**place)
                texts["text"] = said.text if self._may_keep_a_summary(said, details) else None
        return [draft(event, said.session, **texts)]

    def _may_keep_a_summary(self, said: Said, details: Details) -> bool:
        """It may repeat what has been erased since its conversation began, or said incognito."""
        context, since = self._context, details.since
        erasure = identity(context.state).last_erasure
        if erasure and (not since or seal_at(context.ports.store, erasure).recorded >= since):
            return False
        sessions = filter(None, (said.session, context.state.parent_sessions.find(said.session)))
        return bool(since) and not any(
            privacy.hidden_since(context.state, it, since) for it in sessions if since
        )


def _keys_of(said: Said) -> Iterator[str]:
    calls = (said.step.call, said.step.parent) if said.step else ()
    aliases = (f"{it}/1" for it in (said.alias, said.first_alias) if it)
    return filter(None, (said.key, said.first_key, said.parent_key, *calls, *aliases))


def _following(batch: Sequence[Said], known: Sequence[int | None]) -> list[int | None]:
    """For each item, the command of the next step by the same agent that is stored already."""
    nearest: dict[tuple[str, str | None], int] = {}
    found: list[int | None] = []
    for said, end in zip(reversed(batch), reversed(known), strict=True):
        thread = said.session, said.step.agent if said.step else None
        found.append(nearest.get(thread))
        if end and said.step and said.step.kind not in ("result", "fork"):
            nearest[thread] = end
    return found[::-1]


def _observations(context: Context, said: Said, project: int | None) -> Iterator[Draft]:
    """A piece of a document, or a turn that 0.1.0 left in the spool."""
    policy = context.port(Policy)
    most = policy.of[said.layer].max_chars or limits.TEXT_CHARS
    for start in range(0, len(said.text), most):
        text = said.text[start : start + most]
        part = Observe(text, said.session, said.speaker, None, said.layer, said.source)
        made = memory.observe(policy, part, context.role, project, said.origin, said.echo)
        hidden = said.source == "tool" and said.origin is None and is_at_a_table(context)
        yield replace(made, audience="dm") if hidden else made
