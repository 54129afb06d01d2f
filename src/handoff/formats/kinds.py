"""The kinds of thing that an entry says."""

DEAD_END, DECISION, FACT = "dead_end", "decision", "fact"
TITLE, TASK, FILES, OTHER = "title", "task", "files", "other"
LESSONS = (DEAD_END, DECISION)
NAMES = {DEAD_END: "Dead end", DECISION: "Decision"}


DONE = "done"  # work that may have overturned a decision, and is only ever told together with that
