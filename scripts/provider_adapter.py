#!/usr/bin/env python3
"""Resolve a provider's roots and support tier: provider_adapter.py --provider NAME"""

import sys

# In a bundle, bytecode would land among the owner's skills.
sys.dont_write_bytecode = True
from _environment import skillfolio  # noqa: E402

skillfolio("providers", *sys.argv[1:])
