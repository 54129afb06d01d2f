"""Options that several commands share."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show what would be written.")]
InPackage = Annotated[str | None, typer.Option("--in", metavar="PATH", help="Use this package's memory.")]
AgentName = Annotated[str | None, typer.Option("--agent", metavar="NAME", help="Who is writing; else detected.")]
SessionId = Annotated[str | None, typer.Option("--session", metavar="ID", help="The agent's session; else detected.")]
Since = Annotated[
    str | None,
    typer.Option("--since", metavar="WHEN", help="From this date (2026-03-01), age (7d) or period (monday)."),
]
Until = Annotated[str | None, typer.Option("--until", metavar="WHEN", help="Up to this date or age.")]
ByAgent = Annotated[str | None, typer.Option("--agent", metavar="NAME", help="Only this agent's entries.")]
OnBranch = Annotated[str | None, typer.Option("--branch", metavar="NAME", help="Only this branch's entries.")]
Most = Annotated[int, typer.Option("-n", metavar="N", min=1, help="How many entries; else 5.", show_default=False)]
AllRepos = Annotated[bool, typer.Option("--all-repos", help="Read all your repositories.")]
ByAuthor = Annotated[str | None, typer.Option("--author", metavar="NAME|me", help="Only this author's entries.")]
When = Annotated[
    list[str] | None,
    typer.Option(
        "--when",
        metavar="TEXT",
        help="When it should come back; exact text in quotes.",
        show_default=False,
    ),
]
Guards = Annotated[
    list[str] | None,
    typer.Option("--guard", metavar="TEXT", help="Refuse this command once, or 'TEXT in PATH'.", show_default=False),
]
Replaces = Annotated[
    str, typer.Option("--replaces", metavar="ID", help="Retire the lesson with this id.", show_default=False)
]
