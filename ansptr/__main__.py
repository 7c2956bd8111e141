from ansptr.cli.main import main

main()
