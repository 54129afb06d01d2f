"""A summary that could not be recorded is never lost."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from handoff.errors import CLOSE_IT, HandoffError, may_be_held_open
from handoff.formats.freeform import summary_reader
from handoff.formats.saved_summary import Saved, parse_saved, render_saved
from handoff.formats.summary import Summary
from handoff.repo import files
from handoff.repo.repo import Repo
from handoff.repo.state_places import RESCUED_PREFIX
from handoff.sessions.session import Caller
from handoff.text.ids import digest
from handoff.text.strings import clean
from handoff.write.amending import NothingToAmend
from handoff.write.redaction import safe


def whole_summary(caller: Caller, flags: Summary, text: str) -> tuple[Summary, Caller]:
    """Return flags and Markdown as one summary, and whose it is: a saved one is still its first writer's."""
    if saved := parse_saved(text):
        return flags.joined(saved.summary), Caller(saved.agent or caller.agent, saved.session or caller.session)
    if not text.strip():
        return flags, caller
    return flags.joined(summary_reader.parse_summary(text)), caller


@contextmanager
def keeping_summary(folder: Path, caller: Caller, flags: Summary, text: str, enabled: bool = True) -> Iterator[None]:
    """Save the summary if the block fails, and make the error say where. The config may be what failed."""
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        is_empty = flags.mapped(clean).is_empty and not text.strip()
        if is_empty or not enabled:
            raise
        try:
            summary, caller = whole_summary(caller, flags, text)
        except Exception:  # reading the Markdown may be what failed
            summary = flags.joined(Summary(notes=(text,)))
        if isinstance(error, NothingToAmend):
            summary = summary._replace(amend=False)  # or the replay would be refused in the same way
        repo, earlier = Repo(folder), parse_saved(text)
        below = earlier.folder if earlier else repo.relative(repo.folder)
        saved = Saved(summary.mapped(safe), caller.agent, caller.session, "" if below == "." else safe(below))
        raise error_after_saving(repo.root, render_saved(saved).encode(), _as_ours(error)) from None


def folder_for(folder: Path, text: str) -> Path:
    """Return where an `end` acts. A saved summary goes to the memory that it was for, wherever it is replayed."""
    saved, repo = parse_saved(text), Repo(folder)
    if saved is None or not repo.packages:
        return folder
    path = files.inside(repo.root, saved.folder) if saved.folder else repo.root
    if not path.is_dir() or Repo(path).root != repo.root:
        hint = "switch to a branch that has it, or change `folder=` in the saved file"
        raise HandoffError(f"this summary was written in {saved.folder}, which is not here", hint)
    return path


def _as_ours(error: BaseException) -> HandoffError:
    if isinstance(error, HandoffError):
        return error
    if isinstance(error, KeyboardInterrupt):
        return HandoffError("interrupted", "try again")
    reason = error.strerror if isinstance(error, OSError) else repr(error)
    return HandoffError(f"could not write: {reason}", CLOSE_IT if may_be_held_open(error) else "mend that")


def error_after_saving(root: Path, summary: bytes, error: HandoffError) -> HandoffError:
    """Save a summary, and return the error with the command that replays it."""
    path = _save(Repo(root, root=root), summary)
    if path is None:
        outcome = f"The summary could not be saved, so here it is:\n{summary.decode(errors='replace')}"
    else:
        outcome = f"The summary is saved: `handoff end --file {shlex.quote(path.as_posix())}`"
    return HandoffError(error.message, f"{error.hint}. {outcome}")


def _save(repo: Repo, summary: bytes) -> Path | None:
    name = f"{RESCUED_PREFIX}{digest(summary, 8)}.md"
    state = repo.memory_state
    # Where handoff is not in use, no folder of ours should appear.
    if repo.is_in_use:
        with suppress(OSError, HandoffError):
            files.write_new(state.path(name), summary, durable=True)
            return state.path(name)
    with suppress(OSError, HandoffError):
        files.write_new(state.stand_in() / name, summary, durable=True)
        return state.stand_in() / name
    return None


def rescued_summaries(repo: Repo) -> list[Path]:
    folders = dict.fromkeys([repo.state, repo.memory_state])
    return [state.path(name) for state in folders for name in state.names(RESCUED_PREFIX)]


def discard_if_rescued(repo: Repo, path: Path) -> None:
    """Delete a saved summary that has now been recorded. Any other file stays."""
    if path.resolve() in rescued_summaries(repo):
        path.unlink()
