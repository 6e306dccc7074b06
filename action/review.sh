#!/usr/bin/env bash
# The step of action.yml that reviews. The exit code and the summary never depend on the comment,
# because the token of a fork's pull request cannot write one.
set -uo pipefail

# A project that is reviewed in several steps keeps a comment for each.
marker="<!-- apidefgen-review $(printf '%s\n' "$PWD" "${REVIEW_CONFIG:-}" | cksum | cut -d ' ' -f 1) -->"

review() {
  apidefgen review --base "$REVIEW_BASE" \
    ${REVIEW_CONFIG:+--config "$REVIEW_CONFIG"} ${REVIEW_FAIL_ON:+--fail-on "$REVIEW_FAIL_ON"} "$@"
}

comment() {
  local issues="repos/$GITHUB_REPOSITORY/issues" body ids
  body="$marker"$'\n'"$(review --format markdown)"
  ids=$(gh api --paginate "$issues/$PULL_REQUEST/comments" \
    --jq ".[] | select(.body | startswith(\"$marker\")) | .id") || return
  if [ -n "$ids" ]; then
    gh api --silent --method PATCH "$issues/comments/${ids%%$'\n'*}" --field body=@- <<< "$body"
  else
    gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field body=@- <<< "$body"
  fi
}

review --format github
status=$?
if [ "$status" -gt 1 ]; then
  echo "apidefgen could not review this change. The log of this step says why." >> "$GITHUB_STEP_SUMMARY"
  exit "$status"
fi

# GitHub drops a summary of more than 1 MiB.
review --format markdown --max-size 1000000 >> "$GITHUB_STEP_SUMMARY"

if [ "${REVIEW_COMMENT:-}" = true ] && [ -n "${PULL_REQUEST:-}" ]; then
  comment || echo "::notice::The review was not posted as a comment, as is usual for a fork. It is in the job summary."
fi
exit "$status"
