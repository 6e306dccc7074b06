from apidefgen.cli import main

main(prog_name="apidefgen")
