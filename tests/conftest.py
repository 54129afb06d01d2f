import forked
import pytest
from hypothesis import HealthCheck, Phase, settings
from scratch import Repo, scratch_environment

settings.register_profile(
    "seeded",
    derandomize=True,
    phases=[Phase.explicit, Phase.generate],
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--unforked", action="store_true", help="start the executable for every command")


def pytest_configure(config):
    if not config.getoption("--unforked"):
        forked.start()


@pytest.fixture
def folder(tmp_path):
    """No git, no handoff."""
    return Repo(tmp_path.resolve() / "project", scratch_environment(tmp_path.resolve()))


@pytest.fixture
def bare(folder):
    """Git with one commit, and no handoff."""
    folder.git("init", "-q")
    folder.commit("first", {"app.py": "print('hello')\n"})
    return folder


@pytest.fixture
def repo(bare):
    """After `init`, committed."""
    bare.run("init", "--no-hooks")
    bare.commit("init")
    return bare


@pytest.fixture
def hooked(bare):
    """After `init` for every agent, committed."""
    bare.run("init", "--agent", "all")
    bare.commit("init")
    return bare


@pytest.fixture
def in_process(repo, monkeypatch):
    """The repository, with this process's environment cleared to match, for tests that run many cases."""
    import os

    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in repo.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(repo.path)
    return repo
