name: apidefgen review
description: Shows what a pull request does to an API of TensorFlow ops, and fails if it breaks it.

inputs:
  base:
    description: The revision to compare with. On a pull request's merge commit, the default is its target.
    default: HEAD^1
  config:
    description: The config file. By default, the nearest apidefgen.yaml.
    default: ""
  working-directory:
    description: Where to run the review.
    default: .
  fail-on:
    description: The mildest severity that fails the step (error, warning, note or never). By default, the config's.
    default: ""
  comment:
    description: Whether to keep one comment on the pull request up to date. Needs the permission to write pull requests.
    default: "false"
  token:
    description: The token with which to comment.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Install apidefgen
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/apidefgen"
        "$RUNNER_TEMP/apidefgen/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Review the API
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs go through the environment, so that none can become part of the script.
      env:
        REVIEW_BASE: ${{ inputs.base }}
        REVIEW_CONFIG: ${{ inputs.config }}
        REVIEW_FAIL_ON: ${{ inputs.fail-on }}
        REVIEW_COMMENT: ${{ inputs.comment }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        GH_TOKEN: ${{ inputs.token }}
      run: PATH="$RUNNER_TEMP/apidefgen/bin:$PATH" bash "$GITHUB_ACTION_PATH/action/review.sh"
