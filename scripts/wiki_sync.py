#!/usr/bin/env python3
"""Stage the wiki of the last accepted run: wiki_sync.py --wiki DIR"""

import sys

from _environment import skillfolio

skillfolio("stage", "wiki", *sys.argv[1:])
