#!/usr/bin/env python3
"""Verify one exact analysis: verification_worker.py [ANALYSIS]"""

import sys

from _environment import skillfolio

skillfolio("stage", "verification", *sys.argv[1:])
