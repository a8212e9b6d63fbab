from hoverpilot.cli import main

main()
