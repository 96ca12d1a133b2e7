#!/usr/bin/env python3
"""Verify one exact analysis: verification_worker.py [ANALYSIS]"""

import sys

# In a bundle, bytecode would land among the owner's skills.
sys.dont_write_bytecode = True
from _environment import skillfolio  # noqa: E402

skillfolio("stage", "verification", *sys.argv[1:])
