"""The texts that the tool writes into a repository."""

import re
from pathlib import Path


def template(name: str, **values: str) -> str:
    """A template with each `{{key}}` filled in."""
    package = Path(__file__).parent.parent
    # The wheel has them inside the package; a checkout has them at its top.
    folder = package / "templates" if (package / "templates").is_dir() else package.parent.parent / "templates"
    text = (folder / name).read_text(encoding="utf-8")
    return re.sub(r"\{\{(\w+)\}\}", lambda found: values[found[1]], text)
