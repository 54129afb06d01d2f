# handoff:start
{{command}}
# handoff:end
