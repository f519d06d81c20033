from contextlib import ExitStack
from functools import partial

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")

from support.ledgers import Clock, open_ledger, tell_story  # noqa: E402
from support.processes import run_here  # noqa: E402
from support.talk import Talk  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def no_real_state(tmp_path_factory):
    """For the fixtures that outlast a test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DREAMLEDGER_BACKGROUND", "off")
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(autouse=True)
def no_real_ledger(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("DREAMLEDGER_DIR", str(tmp_path / "default"))
    monkeypatch.setenv("DREAMLEDGER_EMBEDDING", "none")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))


@pytest.fixture
def model(no_real_ledger, monkeypatch):
    """The real embedding model, which is downloaded once. Other tests go by keyword."""
    monkeypatch.delenv("DREAMLEDGER_EMBEDDING")


@pytest.fixture(params=["keyword", "hybrid"])
def mode(request):
    if request.param == "hybrid":
        request.getfixturevalue("model")
    return request.param


@pytest.fixture
def configured(folder, clock):
    """Opens the ledger with these settings."""
    with ExitStack() as stack:

        def configure(settings, role="owner"):
            folder.mkdir(exist_ok=True)
            (folder / "config.toml").write_text(settings)
            return stack.enter_context(open_ledger(folder, role, clock))

        yield configure


@pytest.fixture(scope="session")
def postgres():
    from support.postgres import running_server

    with running_server() as server:
        yield server


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "ledger"


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def ledger(folder, clock):
    with open_ledger(folder, clock=clock) as opened:
        yield opened


@pytest.fixture
def agent(folder, clock):
    with open_ledger(folder, "agent", clock) as opened:
        yield opened


@pytest.fixture
def player(folder, clock):
    with open_ledger(folder, "player", clock) as opened:
        yield opened


@pytest.fixture
def talk(ledger, clock, tmp_path):
    return Talk(ledger, clock, tmp_path)


@pytest.fixture
def story(ledger):
    tell_story(ledger)
    return ledger


@pytest.fixture
def cli(folder):
    return partial(run_here, "--ledger", folder)


@pytest.fixture
def frequent_snapshots(monkeypatch):
    monkeypatch.setattr("dreamledger.engine.live.SNAPSHOT_EVERY", 4)
