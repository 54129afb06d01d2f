"""The briefing, the reminders, and every write to the two files. Callers say who is writing."""
