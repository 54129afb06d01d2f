"""Runs a program to its end, and takes its output."""

import os
import select
import subprocess

from handoff.light_typing import NamedTuple

_FITS_A_PIPE = 4096


class Finished(NamedTuple):
    returncode: int
    stdout: bytes
    stderr: bytes


def run(command: list[str], environment: dict[str, str], feed: bytes = b"") -> Finished:
    """Run a program that is on PATH. Raises `FileNotFoundError` if it is not."""
    if len(feed) > _FITS_A_PIPE or not hasattr(os, "posix_spawnp"):
        done = subprocess.run(command, input=feed, capture_output=True, env=environment)
        return Finished(done.returncode, done.stdout, done.stderr)
    # Loading `subprocess` would cost a hook more than git itself does.
    (fed, fed_end), (out, out_end), (err, err_end) = os.pipe(), os.pipe(), os.pipe()
    streams = [(os.POSIX_SPAWN_DUP2, pipe, number) for number, pipe in enumerate((fed, out_end, err_end))]
    with open(fed_end, "wb") as stream:
        stream.write(feed)
    with open(out, "rb", 0), open(err, "rb", 0):
        with open(fed, "rb", 0), open(out_end, "wb", 0), open(err_end, "wb", 0):
            pid = os.posix_spawnp(command[0], command, environment, file_actions=streams)
        stdout, stderr = _read_all(out, err)
    try:
        return Finished(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), stdout, stderr)
    except ChildProcessError:  # our caller ignores SIGCHLD, and then the system keeps no status
        return Finished(0, stdout, stderr)


def _read_all(*pipes: int) -> list[bytes]:
    """Read pipes side by side, as a program stops while any one of them is full."""
    chunks: dict[int, list[bytes]] = {pipe: [] for pipe in pipes}
    waiting, left = select.poll(), len(pipes)
    for pipe in pipes:
        waiting.register(pipe, select.POLLIN)
    while left:
        for pipe, _ in waiting.poll():
            chunks[pipe].append(os.read(pipe, 1 << 16))
            if not chunks[pipe][-1]:
                waiting.unregister(pipe)
                left -= 1
    return [b"".join(chunks[pipe]) for pipe in pipes]
