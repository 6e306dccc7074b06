name: apidefgen review
description: Shows what a pull request does to an API of TensorFlow ops, and fails if it breaks it.

inputs:
  base:
    description: The revision to compare with. By default, it is chosen from the event.
    default: ""
  config:
    description: The config file. By default, the nearest apidefgen.yaml.
    default: ""
  working-directory:
    description: Where to run the review.
    default: .
  fail-on:
    description: The lowest severity that fails the step (error, warning, note or never). By default, the config's.
    default: ""
  allow-unreadable-base:
    description: Whether to pass a change whose base cannot be read, such as the one that fixes it.
    default: "false"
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
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
    - name: Review the API
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs go through the environment, so that none can become part of the script.
      env:
        REVIEW_BASE: ${{ inputs.base }}
        REVIEW_CONFIG: ${{ inputs.config }}
        REVIEW_FAIL_ON: ${{ inputs.fail-on }}
        REVIEW_ALLOW_UNREADABLE_BASE: ${{ inputs.allow-unreadable-base }}
        REVIEW_COMMENT: ${{ inputs.comment }}
        REVIEW_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
        BEFORE_PUSH: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: bash "$GITHUB_ACTION_PATH/action/review.sh"
