import sys

from envqa.cli.main import main

sys.exit(main())
