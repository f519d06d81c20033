"""The turns of phrase that mark a statement as lasting, or as passing. All match lower case."""

from __future__ import annotations

import re

from dreamledger.domain.dream.language.vocabulary import RIVALS
from dreamledger.domain.language.vocabulary import listed


def _any(words: str) -> str:
    """A pattern for any of these, where an underscore stands for a space."""
    return "(?:" + "|".join(word.replace("_", " ") for word in words.split()) + r")\b(?!'t)"


_ADVERB = (
    "(?:"
    + _any("""
    really also just recently finally actually always usually generally absolutely even still now
    currently strongly much normally mostly only totally definitely never do_not don't no_longer
""")
    + " ){0,2}"
)
_ACT = _any("""
    use run add write commit push merge rebase squash ask check test put keep make include avoid
    prefer call name format lint update delete remove edit modify change touch create import log
    print store deploy install answer reply respond explain show mention reveal tell send expose
    hardcode mock skip pin bump sign follow wrap return raise throw catch validate escape document
    review open start end apologi[sz]e summari[sz]e cite roll narrate describe address speak set
    suggest recommend force amend read sort indent quote prefix handle generate disable enable
    confirm verify rewrite refactor rename upgrade release publish schedule book leave let pass
    treat branch tag spell translate assume guess link work build save share kill
""")
_KIN = _any("""
    wife husband partner son daughter kids? children mom mum mother dad father parents sister
    brother grand(?:ma|pa|mother|father) aunt uncle cousin girlfriend boyfriend fianc[eé]e? dogs?
    cats? puppy pets? manager boss team company
""")

OPENER = re.compile(
    "(?:"
    + _any("""
        oh ok okay yeah yep yes no well so and but also actually anyway btw by_the_way fyi please
        plus hey hi thanks wow honestly personally lately just_so_you_know for_the_record
        for_context for_reference guess_what one_more_thing alright right great good_news
    """)
    + r"[,:]? +(?<!no )(?<!right )(?<!great )(?:- )?|(?:hey|hi|thanks),? \w+, +"
    r"|\w+, +(?=(?:please )?(?:always|never) )|\*\*)"
)
EXPLICIT = re.compile(
    r"(?:(?:remember|note|keep in mind|don't forget)(?: that|[:,])|(?:important|reminder|update):"
    r"|(?P<rule>(?:new )?rule|convention):|(?P<decision>decision|decided):)\** +"
)
AFTERTHOUGHT = re.compile(
    r" ?[–—] ?| --? |(?<=\w)- |; |\.\.\.|, (?:which|so|it|they|haha|lol|right|as you"
    r"|keep that in mind|remember that$)\b"
    r"|,? (?:and|but|because|'?cause|since|as|so) (?:now )?"
    r"(?:it|its|they|that|this|he|she|(?<!and )i|i'(?:m|ve)|we|wow|man|boy|let)\b(?! "
    r"(?:project|repo))"
)
SECRET = re.compile(
    r"\b(?:password|passphrase|passcode|pin|secret|token|(?:api|access|private) key)\b(?: for \S+)?"
    r"(?: is|:| =) (?!in |at |stored|kept|set |read |required|valid|rotated|signed|hashed|not )"
    r"|\b(?:sk|ghp|gho|xox[abp])[-_]\w{8}|\bakia\w{12}|://[^\s/:]+:[^\s/]+@"
)
"""What is promoted is shown in every brief and copied to mirrors, so a credential stays put."""
JOKE = re.compile(r"(?i)\b(?:just kidding|jk|scratch that|never mind|ignore that)\b")
FLEETING_SUBJECT = re.compile(
    r"the new |(?:the|this) "
    + _any("""
        file function method test output error change fix result command script example diff
    """)
    + r" (?:now )?(?:is|has|does|uses|needs|calls|takes|contains|runs)\b"
)
"""It means whichever one is in hand."""
REVERSAL = re.compile(
    r"\b(?:unless|except|only|kidding|not really|just for|for now|not any ?more)\b"
)

_STANDING = _any("""
    from_now_on going_forward in_(?:the_)?future as_a_rule by_default
    in_this_(?:repo|project|codebase)
""")
RULE = re.compile(
    r"(?:(?:you (?:must|should) |we (?:must |should )?)?(?:always|never|(?:do not"
    rf"|don't) ever) {_ACT}"
    rf"|{_STANDING},? (?:please )?(?:always |never |don't |do not |only )?{_ACT}"
    rf"|{_ACT}.* {_STANDING}$"
    r"|(?:whenever|every time|each time|(?:when|before|after) \w+ing)\b[^,]*, "
    rf"(?:please )?(?:always |never |don't )?{_ACT}"
    rf"|(?:when|if|before|after|for|in) [^,]*, (?:please )?(?:always|never) {_ACT}"
    rf"|(?:make sure|be sure|remember) (?:to|you) (?:always|never) {_ACT}"
    rf"|i (?:want|need|would like) you to (?:always|never) {_ACT}"
    r"|(?!i |we |you )(?:[^ ,]+ ){1,5}(?:must|should) (?:always|never) )"
)
WORK_RULE = re.compile(
    rf"(?:(?:do not|don't|you must(?: not)?) {_ACT} (?!the |my )"
    rf"|stop (?:using|adding|writing|putting|creating) (?!the )"
    r"|(?:only )?(?:use|prefer) (?!the |an? )[^ ]+(?: [^ ]+){0,3}?,? (?:not|never"
    r"|instead of|rather than|over|for) (?!the )"
    rf"|{_ACT}.* (?:before|after) (?:every|each|any|committing|pushing|merging"
    r"|you commit|you push)\b"
    r"|keep (?:your |all )?(?!the )(?:\w+ )?\w+s (?:short|small|brief|concise|under|in)\b"
    r"|(?:all|every|no) (?:[^ ,]+ ){1,4}(?:must|should|needs?|ha(?:ve|s) to) "
    r"|(?!the |an? |i |we |you )(?:[^ ,]+ ){0,2}[^ ,]+s (?:must|should|have to) )"
)
"""Rules that could as well be advice or a passing instruction, unless they are about the work."""
DECISION = re.compile(
    rf"(?:we|i|the team)(?:'ve| have| has)? {_ADVERB}"
    r"(?:decided|agreed (?:to|on|that)|chose|settled on|opted|standardi[sz]ed on)\b"
)
WORK_DECISION = re.compile(
    r"(?:let's|we(?:'ll| will|'re| are)(?: going to)?) (?:use|go with|going with"
    r"|stick with|sticking with"
    r"|standardi[sz]e on|switch(?:ing)? (?:to|from)|adopt|drop support)\b"
    rf"|we(?:'ve| have)? {_ADVERB}"
    + _any("""
        went_with picked switched migrated moved replaced dropped adopted upgraded renamed
    """)
)
PREFERENCE = re.compile(
    rf"i {_ADVERB}(?:prefer|like|love|enjoy|hate|dislike|can't stand) "
    r"(?!how|what|when|where|the |to (?:see|hear|think|just|\w+$)|to$|seeing|hearing"
    r"|being|having|getting|all |not )"
    r"|i(?:'d| would)? (?:rather|prefer) |my (?:all-time )?(?:favou?rite|preferred"
    r"|go-to) (?:\w+ ){1,3}(?:is|are) "
    rf"|i(?:'m| am) {_ADVERB}(?:a (?:big |huge )?fan of|keen on|into) "
    r"|(?:[\w'\"]+ ){1,4}(?:is|are) my favou?rite \w+"
    r"|(?:the )?user (?:prefers|likes|dislikes|hates) "
)
ABOUT_ME = re.compile(
    rf"i {_ADVERB}"
    + _any("""
        live work_(?:at|for|as|in|on|from|remotely) study teach speak own volunteer grew_up was_born
        play drive eat drink use maintain manage lead run_an? go_by
        have_(?:an?|two|three|four|five|\\d+)_(?!lot|few|bit|feeling|couple|bunch|long|ton)\\w+
    """)
    + rf"|i(?:'m| am) {_ADVERB}"
    + _any("""
        an?_(?!bit|little|lot|big|huge|firm|total|mess|fan)\\w+ allergic based from vegan vegetarian
        married engaged pregnant divorced retired colou?r-?blind left-handed \\d+_years studying
        learning training_for moving_to new_to the_(?:owner|maintainer|lead|author)
    """)
    + r"|i(?:'ve| have) (?:been (?:\w+ing(?! for)|an?|married)|had|known|lived|worked"
    r"|played)\b.* (?:since|for (?:\w+ ){1,2}(?:years?|months))\b"
    + r"|my (?:own )?"
    + _any("""
        name birthday pronouns time_?zone job role address email goal dream editor laptop shell
    """)
    + r" (?:is|are) "
    + rf"|my {_KIN}(?:'s name| \w+)?,? {_ADVERB}"
    + _any("""
        is_(?:an?|called|named|allergic|\\d+) name_is lives? works? passed_away died was_born uses
        turn(?:ed|s)
    """)
    + rf"|my {_KIN}'s (?:name|birthday) is |call me \w+$"
)
LIFE_EVENT = re.compile(
    rf"(?:(?:last|this|on) \w+,? |yesterday,? |recently,? |(?:\w+ ){{2,3}}ago,? )?"
    rf"(?:i|we|my \w+ and i)(?:'ve| have)? {_ADVERB}"
    r"(?:(?P<milestone>"
    + _any("""
        moved_to adopted joined graduated married got_(?:married|engaged|promoted|accepted|hired)
        got_an?_(?:new|job|dog|puppy|cat|pet) lost_my quit_my left_my signed_up enrolled won bought
        opened_(?:my|an?) launched_(?:my|an?) started_(?:an?|my|\\w+ing) took_up applied_(?:to|for)
        published
    """)
    + ")|"
    + _any("""
        went_to went_\\w+ing went_on visited attended ran_an? took_(?:an?|my) passed finished
        painted met
    """)
    + ")"
)
DATED = re.compile(
    r"\b(?:yesterday|ago|last (?:\w+day|week|weekend|month|year|night|summer|fri"
    r"|tues)|in (?:19|20)\d\d)\b"
)

_HOLDS = _any("""
    uses? runs? lives? listens? owns? maintains? requires? needs? depends? stores? keeps? holds?
    expires? supports? calls? deploys? go(?:es)? happens? takes? costs? rules? guards? leads?
    manages? handles? serves? contains? works?_(?:at|for|on) reports?_to belongs? defaults? targets?
    speaks? owes? carries worships? retries starts? ends? meets? prefers? sends? writes? reads?
""")
FACT = re.compile(
    r"(?P<subject>(?:[^ ,:]+ ){1,6}?)(?:(?:now|only|always|never|no longer|does not"
    r"|doesn't|do not|don't) )?"
    rf"(?:{_HOLDS}|(?P<copula>is|are|has|have|isn't|aren't)\b"
    r"|(?:was |were )?(?:moved|changed|renamed|migrated|switched|upgraded) (?:to"
    r"|from)\b) (?P<rest>.+)"
)
NOT_A_SUBJECT = re.compile(
    _any("""
        i i'm i've i'll i'd we're we'll we've my an? here there what how why who where when which if
        let let's can could would will do does did is are to so some sometimes everything nothing
        something everyone life now then just being having seeing even one as with for while since
        fix add make create write implement find check look try show tell help explain please get go
        run use update remove change keep see ensure verify not no don't such both by after once
    """)
)
SETTLED = re.compile(
    r"(?:not |now )?"
    + _any("""
        written stored kept hosted located based owned maintained managed deployed run built used
        configured defined generated limited capped pinned called named signed encrypted served
        tracked due enabled disabled required ruled guarded led married allergic responsible
        deprecated installed read-only documented scheduled in_charge
    """)
)
REFERENCE = re.compile(
    r"\b"
    + _any("""
        docs documentation runbook dashboard wiki spec specification guide handbook board roadmap
        changelog tracker reference notes diagram playbook adrs? designs? tracked documented
    """)
)
PLACE = re.compile(
    r"https?://\S|\w/[\w.]*|\w\.(?:md|rst|pdf)\b|#\w|\b(?:notion|confluence|jira|linear|figma)\b"
)

TECHNICAL = listed("""
    api repo repository project codebase code server service database db branch branches commit
    commits test tests ci build deploy deploys deployment production prod staging config port
    backend frontend schema migration migrations endpoint endpoints cache queue logs logging
    dependency dependencies package packages function functions module modules pr prs release
    releases timeout token tokens secrets comments docstrings types imports lint linting files
    timestamps git sql cli app pipeline backups cluster auth errors exceptions emoji emojis mocks
    answers replies responses standup sprint deadline variables classes indentation semicolons
    library libraries main
""") | listed(
    " ".join(
        word
        for word, group in RIVALS.items()
        if group
        in listed("""
    npm pip pytest jest cypress webpack eslint mypy maven postgres redis kafka jenkins aws django
    nginx terraform docker vim linux json tabs python
""")
    )
) - {"go", "nose", "poetry", "spaces", "swift", "windows", "bun", "travis", "jasmine", "ruby"}
PASSING = re.compile(
    r"\b"
    + _any("""
        maybe perhaps probably might could would(?!_(?:rather|prefer)) seems? seemed guess wonder
        think hope hopefully wish suppose apparently supposedly if(?=.*\\bwould) for_now right_now
        at_the_moment this_time yet today tonight tomorrow for_this_(?!project|repo)\\w+ so_far
        failing fails failed broken crash\\w* bug stuck wrong missing question problem issue idea
        an_error the_error typo still again ready done fixed passing hanging above below forever
        line_\\d+ said says claims told worry bother mind forget
    """)
)
SENTIMENT = listed("""
    amazing awesome great wonderful incredible beautiful lovely cool fun nice good best special
    important inspiring journey grateful thankful blessed proud happy joy happiness dreams heart
    passion positive vibes magic magical moments feeling feelings hope super totally truly so such
    wow place pic pics picture photo stuff thing things something anything everything way lot blast
    yourself ourselves quit life tough hard powerful excited exciting perfect key worth
""")
