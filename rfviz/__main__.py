import sys

from rfviz.cli import main

sys.exit(main())
