"""`python -m rashomon_dalex`."""

import sys

from rashomon_dalex.cli import main

if __name__ == "__main__":
    sys.exit(main())
