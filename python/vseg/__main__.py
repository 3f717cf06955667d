"""`python -m vseg`."""

from vseg.cli import main

if __name__ == "__main__":
    main()
