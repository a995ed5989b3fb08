from ffts_construct.cli import main

main()
