#!/usr/bin/env python3
"""Resolve a provider's roots and support tier: provider_adapter.py --provider NAME"""

import sys

from _environment import skillfolio

skillfolio("providers", *sys.argv[1:])
