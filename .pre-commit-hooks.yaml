- id: handoff-check
  name: handoff check
  description: Fails on conflict markers, duplicate entry ids, secrets or an oversized handoff.
  entry: handoff check
  language: python
  pass_filenames: false
  files: (?i)\.(md|markdown)$|^\.handoff\.toml$
