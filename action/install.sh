#!/usr/bin/env bash
# The step of action.yml that installs apidefgen, apart from the job's own Python packages.
set -euo pipefail
source "$GITHUB_ACTION_PATH/action/environment.sh"

if [ "${RUNNER_OS:-}" = Windows ]; then python=python; else python=python3; fi
"$python" -m venv "$environment"
"$(programs_folder)/pip" install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
