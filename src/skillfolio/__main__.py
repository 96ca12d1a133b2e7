from skillfolio.cli.start import main

main()
