from context_refresh.cli.main import main

main(prog_name="context-refresh")
