"""A handoff without the credentials that someone typed into the file, or that an older release let through."""

from handoff.formats.handoff_file import HASH_KEYS, OUR_KEYS, Handoff
from handoff.formats.hashes import text_hash
from handoff.text.secrets import redact


def redacted_handoff(handoff: Handoff) -> Handoff:
    """Return a copy that may be written elsewhere."""
    copy = handoff._replace(
        meta={key: redact(value) for key, value in handoff.meta.items() if key in OUR_KEYS + HASH_KEYS},
        user_meta=redact(handoff.user_meta),
        title=redact(handoff.title),
        goal=redact(handoff.goal),
        last=redact(handoff.last),
        state=redact(handoff.state),
        tasks=list(map(redact, handoff.tasks)),
        ticked=list(map(redact, handoff.ticked)),
        keep=list(map(redact, handoff.keep)),
        other=list(map(redact, handoff.other)),
        own=[section._replace(text=redact(section.text)) for section in handoff.own],
    )
    return copy._replace(meta=copy.meta | _renewed_hashes(handoff, copy))


def _renewed_hashes(before: Handoff, after: Handoff) -> dict[str, str]:
    """Under its old hash, a text of ours would count as edited by hand, and a fact as pinned."""
    old_texts = [before.goal, before.last, before.state, *before.keep]
    new_texts = [after.goal, after.last, after.state, *after.keep]
    renewed = {text_hash(old): text_hash(new) for old, new in zip(old_texts, new_texts, strict=True) if old != new}
    parts = [part for part in ("goal", "last", "state", "facts") if part in after.meta]
    return {part: " ".join(renewed.get(old, old) for old in after.meta[part].split()) for part in parts}
