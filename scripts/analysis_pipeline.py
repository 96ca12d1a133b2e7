#!/usr/bin/env python3
"""Find candidates in a manifest and judge them: analysis_pipeline.py [MANIFEST] [--pair-budget N]"""

import sys

# In a bundle, bytecode would land among the owner's skills.
sys.dont_write_bytecode = True
from _environment import skillfolio  # noqa: E402

skillfolio("stage", "analysis", *sys.argv[1:])
