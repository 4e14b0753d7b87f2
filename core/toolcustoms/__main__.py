import sys

from toolcustoms.cli import main

sys.exit(main())
