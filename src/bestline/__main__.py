"""`python -m bestline` is the command."""

from bestline.cli import main

if __name__ == "__main__":
    main()
