# Folds worklog.d/ into HANDOFF.md and WORKLOG.md after merges. Copy it to .github/workflows/handoff.yml.
# Set the repository variable HANDOFF_SOURCE to "git+" and handoff's URL. For a protected branch, also set
# HANDOFF_DELIVERY to "pull-request", allow Actions to create pull requests, and approve their checks.
name: Collect handoff entries

on:
  push:
    branches: [main]
    paths: ["**/worklog.d/**"]
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency: handoff-collect

env:
  # Where you install handoff from: a git URL, or a wheel.
  HANDOFF_SOURCE: ${{ vars.HANDOFF_SOURCE }}
  # "push" commits to the branch. For a protected branch, "pull-request" keeps one pull request up to date.
  DELIVERY: ${{ vars.HANDOFF_DELIVERY || 'push' }}
  BRANCH: ${{ github.ref_name }}
  GH_TOKEN: ${{ github.token }}

jobs:
  collect:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Install
        run: pipx install "${HANDOFF_SOURCE:?set the repository variable HANDOFF_SOURCE}"
      - name: Collect
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          # A push fails if another merge has landed meanwhile, so start again from the new tip.
          for attempt in 1 2 3; do
            git fetch --quiet origin "$BRANCH"
            git checkout --quiet --detach FETCH_HEAD
            handoff collect --commit
            if git diff --quiet FETCH_HEAD HEAD; then exit 0; fi
            if [ "$DELIVERY" = pull-request ]; then
              git push --force origin HEAD:refs/heads/handoff-collect
              if [ -z "$(gh pr list --head handoff-collect --json number --jq '.[].number')" ]; then
                gh pr create --base "$BRANCH" --head handoff-collect \
                  --title "Collect the waiting handoff entries" --body "Made by handoff collect. No answer changes."
              fi
              exit 0
            fi
            if git push origin "HEAD:refs/heads/$BRANCH"; then exit 0; fi
            echo "Push $attempt was refused."
          done
          echo "If $BRANCH is protected, set the repository variable HANDOFF_DELIVERY to pull-request." >&2
          exit 1
