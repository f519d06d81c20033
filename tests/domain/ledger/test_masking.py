import pytest
from hypothesis import given
from hypothesis import strategies as st

from dreamledger.domain.ledger.masking import mask, masked

# Put together here, so that no scanner takes this file for a leak.
S = "q7Zr" * 9
KEY = "PRIVATE" + " KEY-----"
SECRETS = [
    f"ghp_{S}",
    f"github_pat_{S}_{S}",
    f"glpat-{S}",
    f"sk-ant-api03-{S}",
    f"sk-{S}",
    f"hf_{S}",
    f"sk_live_{S}",
    f"xoxb-12-{S}",
    f"AIza{S}",
    f"eyJ{S}.eyJ{S}.{S}",
    f'{{"out":"a\\nghp_{S}"}}',
    f"postgres://app:{S}@db.example/x",
    f"redis://:p@{S}@cache:6379",
    f"amqp://a:x/{S}@[::1]",
    f"Authorization: Bearer {S}",
    f"-H 'authorization: Basic {S}=='",
    f"use bearer {S}",
    f"AWS_SECRET_ACCESS_KEY={S}",
    f"export DB_PASS='{S} x'",
    f'{{"api_key": "{S}"}}',
    f"password: {S}",
    f"https://x.example/?access_token={S}&page=2",
    f"--password={S}",
    f"-----BEGIN RSA {KEY}\n{S}\n{S}\n-----END RSA {KEY}",
    f"-----BEGIN {KEY}\n{S}",
    f"<private>{S}</private>",
    f"<PRIVATE>a\n<private>b</private>{S}</PRIVATE>",
    f"<private>{S}",
    f"- name: STRIPE_TOKEN\n  value: {S}",
    f"JWT_SECRET_PROD={S}",
    f"<password>{S}</password>",
    f"curl -s -u deploy:{S} https://ci.example",
    f"mysql -u root -p{S} shop",
    f"redis-cli -a {S}",
    f"ALTER ROLE shop WITH PASSWORD '{S}';",
    f"Server=db;User Id=sa;Password={S};Encrypt=True",
    f"machine ci.example login me password {S}",
    f"echo {S} | docker login --password-stdin",
    f"process.env.SESSION_SECRET || '{S}'",
    f"my password is {S}.",
]
KEPT = [
    "fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "550e8400-e29b-41d4-a716-446655440000",
    "sha256:" + "ab12" * 16,
    "git@github.com:org/repo.git",
    "https://example.com:8443/a@b",
    "token = next_token()",
    "def login(password: str)",
    "API_KEY=${API_KEY}",
    "max_tokens=4096",
    "password = os.environ['PW']",
    "The secret: patience.",
    "task-runner-for-the-long-night-builds",
    "sk-learn-compatible-estimator-api",
    "private static void main",
    "a </private> tag",
    "-----BEGIN PUBLIC KEY-----",
    "the bearer of internationalization",
    "if token == other:",
    "--- PASS: TestParsesDates (0.00s)",
    "PASS: test_login",
    "password VARCHAR(255) NOT NULL,",
    "password: Optional[str] = None",
    "DB_PASSWORD_FILE=/run/secrets/db",
    "passwordStrength: medium",
    "API_KEY=<your key here>",
    "docker run -p 5432:5432 postgres",
    "mysql -u root -p shop",
    "next_page_token: 20",
    "Wrap secrets in `<private>` tags.\nUse tabs.",
    "Mark it with <private> and go on.\nUse tabs.",
]


@pytest.mark.parametrize("text", SECRETS)
def test_a_secret_is_masked_and_what_precedes_it_is_kept(text):
    result = masked(f"before {text}")
    assert "q7Zr" not in result
    assert result.startswith("before ")
    assert masked(result) == result


def test_only_the_secret_goes():
    assert masked("a postgres://app:hunter2@db/x b") == "a postgres://app:[masked]@db/x b"
    assert masked(f"a AKIA{'Q7' * 8} <private>x</private> b") == "a [masked] [private] b"
    assert masked("DB_PASSWORD=letmein ok") == "DB_PASSWORD=[masked] ok"


@pytest.mark.parametrize("text", KEPT)
def test_what_only_looks_secret_is_kept(text):
    assert masked(text) == text


@given(st.lists(st.sampled_from([*SECRETS, *KEPT]), max_size=4))
def test_secrets_are_masked_in_any_company(parts):
    assert "q7Zr" not in masked("\n".join(parts))


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("  REDIS_PASSWORD: sunflower\n  PORT: 80", "  REDIS_PASSWORD: [masked]\n  PORT: 80"),
        ("SMTP_PASSWORD=ab&cd#9 npm start", "SMTP_PASSWORD=[masked] npm start"),
        ("psql --password tulip42 shop", "psql --password [masked] shop"),
        ("Fine.\n<private>\nMy salary\nand more", "Fine.\n[private]"),
    ],
)
def test_the_whole_of_an_everyday_secret_goes_and_is_counted(text, result):
    assert mask(text) == (result, 1)
    assert mask(result) == (result, 0)


def test_the_quick_look_passes_nothing_that_a_pattern_would_be_tried_on():
    from dreamledger.domain.ledger.masking import is_plain, places

    assert is_plain("run then for it") and is_plain("run then for it")
    assert [hint for hint in places._HINTS if is_plain(f"run {hint.upper()} for it")] == []
