from skillfolio.cli.app import main

main()
