# Finds where a change began. A wrong guess would pass the commits that it leaves out, so
# `find_base` either prints a revision or fails with the cause.

find_base() {
  if [ -n "${REVIEW_BASE:-}" ]; then
    printf '%s\n' "$REVIEW_BASE"
  elif ! git rev-parse --verify --quiet HEAD > /dev/null; then
    fail "there is no git checkout here" "run actions/checkout first"
  elif [ -n "${PULL_REQUEST_HEAD:-}" ]; then
    base_of_pull_request
  elif [ -n "${MERGE_GROUP_BASE:-}" ]; then
    echo "$MERGE_GROUP_BASE"
  elif is_on_side_branch; then
    # Not just the last push, or a harmless second push would clear the first one's break.
    echo "refs/remotes/origin/$DEFAULT_BRANCH"
  elif [[ "${BEFORE_PUSH:-}" =~ [^0] && "${GITHUB_REF:-}" != refs/tags/* ]]; then
    base_of_push
  else
    fail "this event does not say where the change began" "set the input 'base'"
  fi
}

base_of_pull_request() {
  if [ "$(second_parent)" = "$PULL_REQUEST_HEAD" ]; then
    # GitHub's own merge commit. The target may have moved since the event named it.
    echo "HEAD^1"
  elif is_ancestor "$PULL_REQUEST_HEAD"; then
    echo "$PULL_REQUEST_BASE"
  else
    fail "the checkout does not have the pull request's last commit" \
      "use the trigger pull_request, and leave out actions/checkout's 'ref' or add fetch-depth: 0"
  fi
}

base_of_push() {
  if is_ancestor "$BEFORE_PUSH"; then
    echo "$BEFORE_PUSH"
  else
    fail "the checkout's history lacks the commit that the branch was at before this push" \
      "check out with fetch-depth: 0; after a forced push, set the input 'base'"
  fi
}

is_on_side_branch() {
  [[ -n "${DEFAULT_BRANCH:-}" && "${GITHUB_REF:-}" == refs/heads/* ]] &&
    [ "$GITHUB_REF" != "refs/heads/$DEFAULT_BRANCH" ]
}

is_ancestor() {
  git merge-base --is-ancestor "$1" HEAD 2> /dev/null
}

# Read from the commit itself, because `HEAD^2` is unknown in a shallow clone.
second_parent() {
  git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p' | sed -n 2p
}

fail() {
  printf 'apidefgen: error: %s\n  help: %s\n' "$1" "$2" >&2
  return 2
}
