import sys

from toolcustoms_mcp.cli import main

sys.exit(main())
