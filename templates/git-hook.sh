# handoff:start
if command -v handoff >/dev/null 2>&1; then {{command}}; fi
# handoff:end
