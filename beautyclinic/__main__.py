from beautyclinic.cli import main

main()
