"""`python -m groundtree.explorer` is the same as `groundtree`."""

from groundtree.explorer.cli import main

if __name__ == "__main__":
    main()
