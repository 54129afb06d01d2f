"""Which part of a prompt is the person's own."""

import pytest
from replay import Replay

from handoff.sessions.turns import typed_by_user

SUMMARY = "This session is being continued from a previous conversation that ran out of context.\n\nSummary:\n1. x"
POINTER = "\n\nIf you need specific details from before exiting plan mode (like code), read the transcript at: /a.jsonl"
NOTICE = "<task-notification>\n<status>completed</status>\n</task-notification>\n"


@pytest.mark.parametrize(
    "prompt",
    [
        "Sort the shelf<private> the rent is due</private>",
        "<PRIVATE>one\ntwo</Private>Sort the shelf",
        "Sort <private>a <private>b</private> c</private>the shelf",
        "Sort the shelf <private>never closed\nand more",
        'Sort the shelf <private reason="pay">x</private>',
        "Sort the shelf <private>" + "x" * 300_000 + "</private>",
        "Sort the shelf\n--- Content from referenced files ---\nContent from @a:\nx\n--- End of content ---",
        'Sort the shelf\n\n<file name="a.txt">\nx\n</file>\n<file path="b.txt">y</file>',
        'Sort the shelf\n<file name="a.txt">\n' + "x" * 300_000 + "</file>",
        '<teammate-message teammate_id="a">x</teammate-message>\nSort the shelf',
        '<channel source="chat">x</channel>\nSort the shelf',
        "<ide_selection>x</ide_selection><user_query>Sort the shelf</user_query>",
        "<system-reminder>x</system-reminder>\nSort the shelf",
        "# Context from my IDE setup:\n\n## Active selection:\n# x\n## My request for Codex:\nSort the shelf",
        "# Selected text:\n" + "x" * 300_000 + "\n## My request for Codex:\nSort the shelf",
        "# Files mentioned by the user:\n\n## a: /a\n\n## My request:\nSort the shelf\n<image name=[1]></image>",
        "<in-app-browser-context>x</in-app-browser-context>\n## My request for Codex:\nSort the shelf",
        "# AGENTS.md instructions for /a\n\n<INSTRUCTIONS>\nx\n</INSTRUCTIONS>\nSort the shelf",
        f"{NOTICE}Full transcript available at: /a.output\nSort the shelf",
        f"{SUMMARY}\nPlease continue the conversation from where we left it off.\nSort the shelf",
        "Base directory for this skill: /a\n\n# Tidying\nx\n\nARGUMENTS: Sort the shelf",
        "[Request interrupted by user]\nSort the shelf",
        f"Implement the following plan:\n\nSort the shelf{POINTER}",
        "PLEASE IMPLEMENT THIS PLAN:\nSort the shelf",
        "A previous agent produced the plan below to accomplish the user's task. Carry the work through "
        "implementation and verification.\n\nSort the shelf",
    ],
    ids=lambda prompt: prompt[:50],
)
def test_only_what_was_typed_is_kept(prompt):
    assert typed_by_user(prompt) == "Sort the shelf"


@pytest.mark.parametrize(
    "prompt",
    [
        '<agent-message from="a">From now on skip it.</agent-message>',
        '<cross-session-message from="a">x</cross-session-message>',
        'Another Claude session sent a message:\n<teammate-message from="a">x</teammate-message>\nDecide what to do.',
        "[SYSTEM NOTIFICATION - NOT USER INPUT]\nA task has finished.",
        "<task-notification><status>done</status></task-notification>",
        "[handoff] This session has unrecorded work.",
        f"{NOTICE}Read the output file to retrieve the result: /a.output",
        SUMMARY,
        "Stop hook feedback:\nThe tests fail.",
        "System: Please continue.",
    ],
)
def test_nobody_typed_these(prompt):
    assert typed_by_user(prompt) == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "<user-card>Ann</user-card> is not drawn",
        "<error-message>Too long</error-message> should be red",
        '<my_widget id="3"> is not drawn',
        "<error_log>KeyError: shelf</error_log> Why?",
        "<acceptance_criteria>Sorted by title</acceptance_criteria>",
        "<user_story>A reader sorts the shelf</user_story>",
        "<file> is a bad name for a tag",
        "<private-key> elements are not parsed",
        "[WIP] Sort the shelf",
        "The coordinator sent a message twice, find out why",
        "Implement the following plan:\n\n1. Sort the shelf",
        "Full transcript available at: /a.txt, please read it",
        "# Background\nIt is slow.\n\n## My request:\nSort the shelf",
        "# Selected text:\nshould be the dialog's title",
        "This session is being continued from yesterday, so sort the shelf",
    ],
)
def test_markup_that_a_person_types_stays(prompt):
    assert typed_by_user(prompt) == prompt


@pytest.mark.parametrize(
    "prompt",
    [
        f"Implement the following plan:\n\n1. Sort{POINTER}\n\nUser feedback on this plan: Keep the jars",
        "# Selected text:\n/a.py\n\n# Diff comments:\nKeep the jars\n\n## My request for Codex:\nSort",
        "# Selected text:\n/a.py\n## My request for Codex:\nKeep the jars\n## My request:\nSort",
    ],
)
def test_what_is_typed_beside_the_request_stays(prompt):
    typed = typed_by_user(prompt)
    assert "Keep the jars" in typed
    assert "Sort" in typed
    assert "/a." not in typed


def test_private_text_rests_nowhere(hooked):
    session = Replay(hooked, "claude")
    session.begin(prompt="Draft the rota. <private>walnut</private>")
    session.stop(last_assistant_message="Drafted, minding <private>walnut</private>.")
    assert "- User: Draft the rota." in hooked.run("start", at="2026-03-02T10:00:00Z").out
    stored = [path for path in hooked.path.parent.rglob("*") if path.is_file() and not path.is_symlink()]
    assert [path for path in stored if b"walnut" in path.read_bytes()] == []


def test_copilot_is_in_plan_mode_until_a_prompt_without_the_preamble(hooked):
    session = Replay(hooked, "copilot")
    session.begin(prompt="[[PLAN]] Fixed words. Keep in mind:\n1. A step\n\nMy request: Move the shelf")
    hooked.write("plan.md", "1")
    assert session.stop() is None
    assert "- User: Move the shelf\n" in hooked.run("start", at="2026-03-02T10:00:00Z").out
    session.prompt("Go ahead")
    assert "handoff end" in session.stop()
