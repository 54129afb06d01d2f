"""Brings back a repository that `scripts/freeze_release.py` saved."""

import json

NOW = "2026-03-08T10:30:00+09:00"
QUESTIONS = (
    *("log --all", "show 2", "status", "facts --all", "check", "search -i redis|결제"),
    *("recall redis lock", "recall 결제", "why src/refunds.py:2", "why conf.py"),
)


def restore(repo, fixture):
    repo.git("init", "-q")
    repo.git("fast-import", "--quiet", stdin=(fixture / "history.export").read_bytes())
    repo.git("reset", "-q", "--hard")
    for name, text in json.loads((fixture / "untracked.json").read_text(encoding="utf-8")).items():
        repo.write(name, text)
        if name.startswith(".git/hooks/"):
            (repo.path / name).chmod(0o755)
    return repo
