from graphdsm.cli import main

main()
