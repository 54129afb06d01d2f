handoff_refs=$([ -t 0 ] || cat)
{ {{command}}; } <<HANDOFF_REFS
$handoff_refs
HANDOFF_REFS
[ -z "$handoff_refs" ] || exec <<HANDOFF_REFS || exit 1
$handoff_refs
HANDOFF_REFS
