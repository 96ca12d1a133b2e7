#!/usr/bin/env python3
"""Build a manifest, or its delta: inventory_delta.py inventory|delta ROOT [--previous FILE]"""

import sys

from _environment import skillfolio

skillfolio("stage", *sys.argv[1:])
