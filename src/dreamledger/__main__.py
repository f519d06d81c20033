from dreamledger.adapters.cli.main import main

main()
