from agaa_tui.cli.main import main

main()
