#!/usr/bin/env bash
# The step of action.yml that reviews. The exit code and the summary never depend on the comment,
# because the token of a fork's pull request cannot write one.
set -uo pipefail
source "$GITHUB_ACTION_PATH/action/environment.sh"
source "$GITHUB_ACTION_PATH/action/base.sh"
PATH="$(programs_folder):$PATH"
export -n REVIEW_TOKEN  # Only gh needs it.

reports=$(mktemp -d)
trap 'rm -rf "$reports"' EXIT

review() {
  local base flags
  base=$(find_base) || return
  flags=(--base "$base" --format github)
  flags+=(--summary-file "$reports/summary" --comment-file "$reports/comment")
  [ -z "${REVIEW_CONFIG:-}" ] || flags+=(--config "$REVIEW_CONFIG")
  [ -z "${REVIEW_FAIL_ON:-}" ] || flags+=(--fail-on "$REVIEW_FAIL_ON")
  [ "${REVIEW_ALLOW_UNREADABLE_BASE:-}" != true ] || flags+=(--allow-unreadable-base)
  apidefgen review "${flags[@]}"
}

# The errors are indented, which makes them a code block whatever they hold.
report_failure() {
  printf '## apidefgen could not review this change\n\n'
  tail -n 40 "$reports/errors" | cut -c 1-1000 | sed 's/^/    /'
}

# Each project has a comment of its own, found by its config's path in the repository.
comment_marker() {
  local config="${REVIEW_CONFIG:-apidefgen.yaml}" folder checksum
  folder=$(git -C "$(dirname -- "$config")" rev-parse --show-prefix 2> /dev/null)
  checksum=$(printf '%s' "$folder$(basename -- "$config")" | cksum)
  echo "<!-- apidefgen-review ${checksum%% *} -->"
}

# gh goes to github.com unless it is told the host, and Enterprise Server has its own variable.
github_api() {
  GH_HOST="${GITHUB_SERVER_URL#*://}" GH_TOKEN="$REVIEW_TOKEN" GH_ENTERPRISE_TOKEN="$REVIEW_TOKEN" \
    gh api "$@"
}

# Anyone can write the marker, so a comment is ours only if the token's account wrote it.
post_comment() {
  local issues="repos/$GITHUB_REPOSITORY/issues" marker body author ids
  marker=$(comment_marker)
  body="$marker"$'\n'"$(cat "$reports/comment")"
  # The REST endpoint `user` rejects the job's own token.
  author=$(github_api graphql --raw-field 'query={viewer{login}}' --jq .data.viewer.login) || return
  ids=$(github_api --paginate "$issues/$PULL_REQUEST/comments" \
    --jq ".[] | select(.user.login == \"$author\" and (.body | startswith(\"$marker\"))) | .id") || return
  if [ -n "$ids" ]; then
    github_api --silent --method PATCH "$issues/comments/${ids%%$'\n'*}" --field body=@- <<< "$body"
  else
    github_api --silent --method POST "$issues/$PULL_REQUEST/comments" --field body=@- <<< "$body"
  fi
}

review 2> "$reports/errors"
status=$?
cat "$reports/errors" >&2
if [ "$status" -gt 1 ] || [ ! -s "$reports/summary" ]; then
  # In the comment too, which would otherwise keep the result for an earlier commit.
  report_failure | tee "$reports/summary" > "$reports/comment"
  status=2
fi
cat "$reports/summary" >> "$GITHUB_STEP_SUMMARY"

if [ "${REVIEW_COMMENT:-}" = true ] && [ -n "${PULL_REQUEST:-}" ]; then
  post_comment ||
    echo "::notice::The review was not posted as a comment, as is usual for a fork. It is in the job summary."
fi
exit "$status"
