#!/usr/bin/env python3
"""Stage the wiki of the last accepted run: wiki_sync.py --wiki DIR"""

import sys

# In a bundle, bytecode would land among the owner's skills.
sys.dont_write_bytecode = True
from _environment import skillfolio  # noqa: E402

skillfolio("stage", "wiki", *sys.argv[1:])
