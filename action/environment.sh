# The virtual environment that the Action's steps share.
environment="$RUNNER_TEMP/apidefgen"

# Prints the folder of its programs. `pwd` turns Windows's `D:\a` into `/d/a`, which PATH can hold.
programs_folder() (
  cd "$environment/Scripts" 2> /dev/null || cd "$environment/bin" || exit
  pwd
)
