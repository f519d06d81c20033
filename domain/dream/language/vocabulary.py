"""The English that the comparison knows. A word missing here costs a match, never a false one."""

from __future__ import annotations

from dreamledger.domain.language import vocabulary as shared
from dreamledger.domain.language.vocabulary import first_of_group, listed


def _rewrites(text: str) -> dict[tuple[str, ...], tuple[str, ...]]:
    """Entries such as `a b | c = d` are separated by semicolons."""
    entries = [entry.split("=") for entry in text.split(";")]
    return {
        tuple(old.split()): tuple(new.split()) for olds, new in entries for old in olds.split("|")
    }


IDIOMS = _rewrites("""
    no longer = not now;
    any more | anymore | any longer | from now on | going forward | these days | nowadays | as
    of now | as of today | henceforth = now; right now | at the moment = currently;
    for now = temporarily; cannot = can not; instead of | in place of = instead not;
    rather than | but not | and not | as opposed to = , not; in favour of | in favor of = to;
    has to | have to | needs to | need to | is required to | are required to | make sure to |
    be sure to | remember to = must;
    is able to | are able to | is allowed to | are allowed to = can; not allowed to = not can;
    prior to | ahead of = before; as well = also; as well as | & = and;
    at most | up to | no more than | a maximum of | a max of = maximum;
    limited to | capped at = maximum; at least | no less than | a minimum of = minimum;
    is in charge of | are in charge of = leads; is responsible for | are responsible for = owns;
    belongs to | belong to = is owned by; consists of | consist of = has; responds with = returns;
    works as a | works as an = is a; work as a | work as an = am a;
    dropped support for = not now support; as of = since; expire in | expires in = expires after;
    scaled up | scaled down = scaled; calls for | call for = needs;
    comes with | come with = includes; left handed = lefty; right handed = righty;
    opt in = optin; opt out = optout; is a member of the = is in the; is part of the = is in the;
    after an hour = after 1 hour; for an hour = for 1 hour; is an hour = is 1 hour;
    for a week = for 1 week; for a year = for 1 year; for a month = for 1 month;
    after a week = after 1 week; after a year = after 1 year; after a day = after 1 day;
    weeks long = weeks; days long = days; minutes long = minutes; hours long = hours;
    characters long = characters; is home to = has; is fluent in | am fluent in = speaks;
    saved = stored; set up = setup; github actions = gha; gitlab ci = gitlabci;
    looks after | takes care of = maintains; relies on | rely on | depends on | depend on = needs;
    makes use of | make use of = uses; works for | is employed by | is employed at = works at;
    work for | am employed by | am employed at = work at;
    am a fan of | is a fan of | am fond of | is fond of = likes;
    is afraid of | am afraid of | is scared of | am scared of = fears;
    takes place | take place | is held | are held | is scheduled | are scheduled | falls on =
    happens; scheduled for = happening at; is due | are due = deadline is; due date = deadline;
    is allergic to | am allergic to | are allergic to = has an allergy of; allergy to = allergy of;
    backed up = backuped; back up | backs up = backups; times out | time out = timeout;
    took over | taken over = overtook; takes over = overtakes; gave up | given up = quit;
    turned on | switched on = enabled; turned off | switched off = disabled; set to = set;
    pushed back | pushed out | brought forward | moved up | moved back | moved over = moved;
    switched over | switched back | cut over = switched;
    went up | gone up | went down | gone down = changed;
    moved off | moved away from | migrated off | migrated away from | got rid of = dropped;
    pull request = pr; pull requests = prs; front end = frontend; back end = backend;
    code base = codebase; time zone = timezone; e mail = email; stand up = standup;
    on call = oncall; log in = login; continuous integration = ci; per cent = percent;
    hit points | hit point = hp; armor class | armour class = ac; gold pieces | gold coins = gp;
    environment variable | env var | env variable = variable; years old | years of age = years;
    daily | once a day = every day; nightly = every night; weekly | once a week = every week;
    monthly | once a month = every month; hourly | once an hour = every hour;
    yearly | annually | once a year = every year; quarterly = every quarter;
    fortnightly | every other week = every 2 weeks; twice = 2 times; a dozen = 12; a single = 1;
    half an hour = 30 minutes; a hundred = 100; a thousand = 1000; noon | midday = 12:00;
    midnight = 00:00; o'clock =; by default = as default; in order to = to; please =;
    preferred = favorite; in total | a total of =;
    is called | is named | are called | are named = name is; written down = recorded;
    uses up = consumes; comes from | hails from = is from
""")

IRREGULAR = shared.IRREGULAR_VERBS | first_of_group("""
    be is are am was were been being, have has had having, do does did done doing, go going,
    use uses used using, leave left
""")

SYNONYMS = first_of_group("""
    use utilize utilise, need require, like love enjoy adore, dislike hate detest loathe,
    prefer favor favour preference, favorite favourite, store keep retain persist retention,
    live reside dwell, locate situate, happen occur, start begin, end finish, buy purchase,
    delete erase, fix repair, show display, allow permit, block prevent, guard protect defend,
    lead head, rule govern, kill slay, hide conceal, build construct, run execute, call invoke,
    send forward, check verify, choose pick select, contain include, cost price, bike bicycle,
    carry wield, deploy deployment, validate validation, encrypt encryption, approve approval,
    expire expiry expiration, compress compression, rotate rotation, format formatter, lint linter,
    indent indentation, bundle bundler, pay payment, migrate migration, manage management,
    config configuration, database db, docs documentation, repo repository, app application,
    production prod, dev development, auth authentication, directory folder dir, environment env,
    dependency deps, maximum max limit, minimum min, postgres postgresql, kubernetes k8s,
    javascript js, typescript ts, node node.js nodejs, mongodb mongo, kid child children,
    person people, mother mom mum, father dad, grandmother grandma, grandfather grandpa, movie film,
    apartment flat, color colour, gray grey, license licence, large big, short brief concise,
    fast quick, answer reply response, photo picture, manager boss, colleague coworker,
    doctor physician, lawyer attorney, about regarding, under beneath below underneath,
    approximately roughly, every each per, through via, in inside within, to into onto, until till,
    also too additionally, log logging, message msg, spec specification
""")

_DENIED = first_of_group("""
    enable disable, allow forbid prohibit disallow ban, require optional, alive dead,
    public private, open closed, like dislike, trust distrust, contain exclude, support unsupported,
    encrypt unencrypted, lock unlocked, available unavailable, mutable immutable,
    synchronous asynchronous, sensitive insensitive, visible invisible, online offline,
    active inactive, valid invalid, safe unsafe, stable unstable, compatible incompatible,
    legal illegal, accept reject, stateful stateless
""")
COMPLEMENTS = {word: denied for word, denied in _DENIED.items() if word != denied}
"""Words that deny another word."""

OPPOSITES = first_of_group("""
    read write, import export, buy sell, send receive, start end stop, add remove delete, push pull,
    upload download, encrypt decrypt, encode decode, increase decrease, win lose, teach learn,
    lend borrow, join leave, pass fail, show hide, allow block, give take, approve request
""")
"""Verbs that a model may take for paraphrases, since they keep the same company."""

RIVALS = first_of_group("""
    npm pnpm yarn bun, pip poetry uv pipenv conda pdm, pytest unittest nose,
    jest vitest mocha jasmine, cypress playwright selenium, webpack vite rollup esbuild parcel,
    black ruff flake8 pylint yapf, eslint biome prettier, mypy pyright, maven gradle bazel,
    postgres mysql mariadb sqlite mongodb oracle dynamodb, redis memcached valkey,
    kafka rabbitmq sqs nats, jenkins circleci travis buildkite teamcity gha gitlabci,
    github gitlab bitbucket, arm x86 arm64 amd64,
    english french german spanish italian portuguese japanese chinese dutch polish russian,
    marketing sales engineering finance legal hr,
    aws gcp azure heroku vercel netlify hetzner digitalocean, react vue angular svelte,
    django flask fastapi rails, nginx apache caddy traefik, terraform pulumi cloudformation,
    docker podman, jira linear trello asana, slack discord, datadog grafana prometheus,
    vim neovim emacs vscode intellij pycharm zed, bash zsh, chrome firefox safari,
    linux macos windows ubuntu debian fedora alpine, iphone android ios, tabs spaces, dark light,
    python rust go java kotlin typescript javascript ruby php c c++ c# swift scala elixir
    zig haskell dart lua perl,
    json yaml toml xml csv protobuf markdown parquet avro,
    rest graphql grpc soap, mit gpl bsd apache-2.0,
    snake_case camelcase pascalcase kebab-case, metric imperial, celsius fahrenheit,
    red green blue yellow white brown gray purple orange pink, tea coffee, north south east west,
    morning afternoon evening night, before after, ascending descending, true false, optin optout,
    lefty righty, vegan vegetarian pescatarian, single married divorced, junior senior,
    elf dwarf human halfling gnome orc tiefling dragonborn, lawful chaotic, friendly hostile,
    wizard fighter rogue cleric paladin ranger bard druid barbarian monk sorcerer warlock,
    ally enemy, manual automatic, manually automatically, aisle window, squash rebase
""")
"""Alternatives, of which one thing is usually only one."""

BRANDS = listed("""
    openai openapi youtube linkedin powershell ios ipad macbook oauth nosql duckdb lancedb paypal
    next.js vue.js cloudflare pagerduty bigquery clickhouse elasticsearch sqlalchemy pytorch pypi
    whatsapp playstation wordpress sendgrid cloudwatch cloudfront websocket websockets
""") | (RIVALS.keys() | SYNONYMS.keys()) - {"snake_case"}
"""Written with capitals or dots inside, yet not case-sensitive."""

NOUNS_IN_ING = listed("""
    training building billing parking booking banking accounting marketing boxing fishing staging
    morning evening ceiling wedding pudding clothing bowling housing heading landing setting
    settings meeting meetings rating shipping engineering nothing something everything anything
""")

VERBS = listed("""
    use live own maintain listen prefer like love enjoy hate dislike need require contain include
    happen occur go keep hold take make give get send write speak teach eat drive know wear expire
    depend belong accept reject allow forbid enable disable manage handle validate encrypt serve
    follow expose provide generate create delete remove add avoid ask tell lose sell buy carry wield
    worship reside locate begin become connect publish retain govern protect kill owe fear want
    prevent approve rotate sit lie seek consume emit receive define compress prohibit run
""")
NOUNS_OR_VERBS = listed("""
    call store work deploy build test lead rule guard support start end cost play drink read report
    return retry review release host log cache check commit push merge ship study trust pay default
    target point lint format sign last open close track block stay meet visit walk hide trigger
    backup timeout weigh deal cast charge control command talk sleep ride fail pass rebase squash
    indent pin save install answer reply import export process monitor power render
""")

UNITS = first_of_group("""
    ms msec millisecond milliseconds, s sec secs second seconds, min mins minute minutes,
    h hr hrs hour hours, day d days, week weeks, month months, year years yr yrs, byte bytes,
    KB kb kilobytes, MB mb megabyte megabytes, GB gb gigabyte gigabytes, TB tb terabytes, KiB kib,
    MiB mib, GiB gib, % percent, $ usd dollar dollars, € eur euro euros, £ gbp,
    km kilometers kilometres, mile miles, ft foot feet, cm, meter meters metres, kg kilos kilograms,
    lb lbs pounds, mg, gp gold, sp, px pixels, char chars character characters
""")
SCALES = {
    **{
        unit: ("time", size)
        for unit, size in zip(
            ("ms", "s", "min", "h", "day", "week", "month", "year"),
            (1, 1e3, 6e4, 36e5, 864e5, 6048e5, 2592e6, 31536e6),
            strict=True,
        )
    },
    **{u: ("size", 1024.0**n) for n, u in enumerate(("byte", "KB", "MB", "GB", "TB"))},
    **{u: ("size", 1024.0**n) for n, u in enumerate(("KiB", "MiB", "GiB"), 1)},
}
"""A unit's dimension and rough size: enough to tell a restatement from a disagreement."""

MULTIPLIERS = {"hundred": 100, "thousand": 1000, "k": 1000, "million": 10**6, "billion": 10**9}
ORDINALS = first_of_group("1st first, 2nd second, 3rd third, 4th fourth, 5th fifth")
WEEKDAYS = frozenset([*shared.WEEKDAYS, "weekend", "weekday"])

DETERMINERS = listed("a an the its their his her")
PREPOSITIONS = listed("""
    in on at to from for with by of as through over under before after about until since without
    except than against between behind near above during every across around
""")
MODALS = listed("must should can could may might will would shall")
CONJUNCTIONS = listed("""
    but because if when unless while so that which who where whether although though or then
    whenever once either neither nor
""")
POINTERS = listed("""
    it this these those they them he she him here there today yesterday tomorrow tonight ago
""")
"""Words whose meaning depends on what came before, or on when they were said."""
CHATTER = listed("""
    thanks thank hey hi hello wow bye goodbye yeah yep yes yup ok okay oh congrats sorry lol haha
    great awesome cool amazing glad sure nice cheers sounds agreed agree luck
""")
FILLERS = listed("currently really actually still directly very exactly always just already")
CHANGE_MARKS = listed("now instead")
HEDGES = listed("""
    maybe perhaps probably possibly sometimes some often occasionally temporarily might may could
    would will if unless whether or hope consider think suppose rumor rumour say
""")

AGENT_NOUNS = {
    "owner": "own",
    "maintainer": "maintain",
    "manager": "manage",
    "ruler": "rule",
    "lead": "lead",
    "leader": "lead",
    "author": "write",
    "guardian": "guard",
    "commander": "command",
    "protector": "guard",
}
ATTRIBUTES = listed("""
    default favorite primary main current name branch database language color capital level format
    license editor shell framework region version timezone address email password host url domain
    port status mode theme provider engine runner tool manager title role job class race alignment
    captain mayor king queen ceo cto chief husband wife partner spouse employer deadline birthday
    birthplace hometown city location codename prefix channel bucket backend strategy algorithm
    encoding currency phone laptop car contact oncall master deity patron lint bundle system
    platform venue
""")
"""What a thing has only one of."""
COMMON_NOUNS = listed("""
    standup lunch dinner breakfast rent code data backend frontend cache search checkout login
    signup traffic email mail memory disk retro sprint payroll support access input output state
    debug telemetry feedback work coffee tea music magic iron silver gold fire water yoga gym combat
    loot plan infrastructure infra throughput uptime everyone nobody there staff oncall
""")
"""Often first in a sentence with no article, where they would pass for names."""
LABELS = listed("""
    issue ticket pr bug chapter page step phase item task case episode sprint session rfc adr commit
    invoice order test migrate line error code status flight exit
""")
"""A number after one of these names something, and does not measure it."""
