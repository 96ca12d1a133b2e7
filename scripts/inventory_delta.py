#!/usr/bin/env python3
"""Build a manifest, or its delta: inventory_delta.py inventory|delta ROOT [--previous FILE]"""

import sys

# In a bundle, bytecode would land among the owner's skills.
sys.dont_write_bytecode = True
from _environment import skillfolio  # noqa: E402

skillfolio("stage", *sys.argv[1:])
