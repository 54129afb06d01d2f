"""What the process that `forked` forks from has loaded: every module, and the patterns that most commands compile."""

import pkgutil
from importlib import import_module

import handoff
from handoff.formats.handoff_reader import parse_handoff
from handoff.formats.summary_reader import parse_summary
from handoff.text.secrets import redact

for name in ("forked", "git", "hashlib", "importlib.resources", "platformdirs", "shutil", "tomllib"):
    import_module(name)
for module in pkgutil.walk_packages(handoff.__path__, "handoff."):
    if module.name not in ("handoff.cli.mcp_server", "handoff.search.vectors"):  # the optional extras are large
        import_module(module.name)

redact("The session key is password: 비밀")
parse_summary("# Title\n## Done\n- Work\n## Next\n- [ ] More")
parse_handoff("---\nformat: 1\n---\n# Handoff\n## Next\n- [ ] More\n")
