#!/usr/bin/env python3
"""Find candidates in a manifest and judge them: analysis_pipeline.py [MANIFEST] [--pair-budget N]"""

import sys

from _environment import skillfolio

skillfolio("stage", "analysis", *sys.argv[1:])
