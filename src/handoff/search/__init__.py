"""Looking things up in the log: grep, ranked recall, and the history of a line."""
