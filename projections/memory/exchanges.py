"""What a turn of the user's and the agent's answer to it can tell a later session."""

from __future__ import annotations

import re

from dreamledger.domain.language.own_words import GAP, own_words
from dreamledger.domain.language.sentences import sentences
from dreamledger.domain.language.topics import topics
from dreamledger.domain.memory.cues import found_in, is_passing
from dreamledger.domain.memory.faithfulness import is_not_english
from dreamledger.domain.memory.second_thoughts import thoughts_in
from dreamledger.domain.sessions.prompts import is_command

_ASKED_CHARS, _ANSWER_CHARS, _SENTENCE_CHARS, _READ_CHARS = 280, 600, 300, 20_000
_CHORES = topics("""commit push merge continue proceed ahead looks great perfect nice cool thx
    worked works yep nope leave mind changes pr create open branch main git lgtm resume fine right
    hi hello implement following plan image""")
_NOT_PROSE = r"(?ms)```.*?(?:```|\Z)|^[^\S\n]*(?:\||#|[-=─`★]{3}|`?★).*?$"
_OPEN = r"""(?ix) \b(?:still|remain\w*|to\ ?do|left\ to|not\ yet|next\ steps?|outstanding|pending
    |blocked
    | (?:have|has|did)(?:n['’]?t|\ not)|could(?:n['’]?t|\ not)|you['’]ll\ need|fails?|failing)\b"""
_TO_DO = r"""(?ix) \b(?:still\ (?:needs?|fails?|failing|to|open|missing|broken|ha(?:s|ve)\ to)
    | remains?\ (?:to|open|unfinished|broken) | left\ to\ do | not\ yet | you['’]ll\ need\ to
    | I\ (?:have|did|could)(?:n['’]?t|\ not)\ (?!change|touch|modify|find\ any|see|need))
    | \A(?:to\ ?do|remaining|next\ steps?|outstanding)\b[^:]{0,20}:"""
_TROUBLE = r"""(?ix) error|exception|traceback|refused|\b(?:fail\w*|broke\w*|crash\w*|hang\w*|hung
    |stuck|flaky
    | times?\ ?out|never\ (?:finish|end|start|load)\w*|(?:not|n['’]?t)\ (?:work|load|start|run
    |build)\w*)\b"""
_CAUSE = r"""(?ix) \b(?:root\ cause|because|caused\ by|due\ to
    | the\ (?:problem|issue|cause|bug|culprit)\ (?:is|was))\b"""
_CURE = r"""(?ix) \b(?:fix(?:ed)?\b|I(?:['’]ve)?\ (?:changed|added|set|removed|replaced|updated
    |switched|moved))"""
_A_STATE = r"""(?ix) \A(?:(?:the|our|my)(?:\ (?!when|if|so|that|we)[\w.'’-]+){1,4}|[\w.-]+)
    \ (?:is|are|uses?|runs?|lives?|has|have)\b"""
_ASKS = r"(?i)(?:wh(?:at|ich|ere|o|y)s?|how|is|are|does|(?:when )?do (?:we|I|you))\b"
_WHERE = r"""(?ix) \bwhere\ (?:were|are|was|did)\ (?:we|I)\b(?:\ (?:leave|stop|get|at)|\W*\Z)
    | \bwhat\ were\ we\ (?:doing|working) | \bwhere\ (?:we|you|I)\ left\ off"""


def aim_in(prompt: str) -> str | None:
    """What was asked for, without what held only then. None for a chore, a rule or a nod."""
    own = own_words(prompt)
    lasting = [it.quote for it in found_in(prompt)] + [
        it.words for it in thoughts_in(prompt) if it.how
    ]
    said = [
        it.lstrip("# ").replace("**", "")
        for it in sentences(own)
        if it != GAP
        and not is_passing(it)
        and not any(it in each or each in it for each in lasting)
    ]
    aim = _fitted(list(filter(None, said)), _ASKED_CHARS)
    enough = 3 if aim.endswith("?") else 1  # A short question leans on what went before.
    is_an_aim = len(topics(aim) - _CHORES) >= enough and len(aim.split()) > 2
    return aim if is_an_aim and not is_a_chore(own) else None


def is_a_chore(prompt: str) -> bool:
    """Its answer reports a commit, and not the work."""
    steps = len(set(re.findall(r"\b(?:commit|push|merge|pr)\b", prompt[:500].lower())))
    is_short = len(prompt) < _ASKED_CHARS
    return is_command(prompt) or (is_short and steps > (len(topics(prompt) - _CHORES) > 1))


def opening_of(words: str) -> str:
    return _fitted(sentences(words), _ASKED_CHARS // 2)


def outcome_in(answer: str) -> tuple[str, str] | None:
    """What was done, and what is said to be open."""
    said = _prose(answer)
    if len(topics(" ".join(said))) < 5:
        return None
    undone = [it for it in said[1:] if re.search(_OPEN, it) and not it.endswith(":")]
    done = _fitted([it for it in said if it not in undone], _ANSWER_CHARS * 2 // 3)
    return done, _fitted(undone, _ANSWER_CHARS // 2)


def left_open_in(answer: str) -> list[str]:
    """Only what plainly says that work remains, and the items of a list that such words head."""
    found, is_listing = [], False
    text = re.sub(r"(?s)```.*?(?:```|\Z)", "", answer[:_READ_CHARS]).replace("**", "")
    for line in filter(str.strip, text.splitlines()):
        words = line.strip("# \t")
        if is_listing and re.match(r"(?:[-*•]|\d+[.)])\s", words):
            found += _prose(words)[:1]
        elif words.endswith(":") or line.startswith("#"):
            is_listing = bool(re.search(_TO_DO, f"{words}:"))
        else:
            is_listing = False
            found += [it for it in _prose(words) if re.search(_TO_DO, it)]
    return found


def is_a_question(words: str) -> bool:
    return words.endswith("?") or bool(re.match(_ASKS, words))


def is_trouble(prompt: str) -> bool:
    return bool(re.search(_TROUBLE, prompt))


def fix_in(answer: str) -> str | None:
    """Only an answer that gives both a cause and a cure has one."""
    said = _prose(answer)
    cause = next((at for at, it in enumerate(said) if re.search(_CAUSE, it)), None)
    cure = next((it for it in said[cause or 0 :] if re.search(_CURE, it)), None)
    return None if cause is None or cure is None else " ".join(dict.fromkeys([said[cause], cure]))


def states_something(turn: str) -> bool:
    """It is one short sentence that says how something is."""
    is_short = len(turn) <= _ASKED_CHARS and len(sentences(turn)) == 1 and own_words(turn) == turn
    is_lasting = not is_a_question(turn) and not is_passing(turn) and not is_trouble(turn)
    return is_short and is_lasting and bool(re.match(_A_STATE, turn) or is_not_english(turn))


def asks_where_we_were(prompt: str) -> bool:
    return bool(re.search(_WHERE, prompt))


def _prose(answer: str) -> list[str]:
    text = re.sub(_NOT_PROSE, "", answer[:_READ_CHARS]).replace("**", "")
    said = (re.sub(r"\A(?:[-*•]|\d+[.)])(?:\s+|\Z)", "", it) for it in sentences(text))
    return [
        it for it in said if it and len(it) <= _SENTENCE_CHARS and it[-1] != "?" and " # " not in it
    ]


def _fitted(said: list[str], most: int) -> str:
    """Whole sentences from the start, or else the first words."""
    kept: list[str] = []
    for sentence in said:
        if sum(map(len, kept)) + len(sentence) > most:
            kept = kept or [f"{sentence[:most].rsplit(' ', 1)[0]}…"]
            break
        kept.append(sentence)
    while len(kept) > 1 and kept[-1].endswith(":"):
        kept.pop()
    return " ".join([*(it + ";" * (it[-1] not in ".!?:;…,") for it in kept[:-1]), *kept[-1:]])
