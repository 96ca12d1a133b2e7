#!/usr/bin/env python3
"""Whether each entry script reaches skillfolio: python3 -m unittest discover -s scripts -p 'test_*.py'"""

import subprocess
import sys
import unittest
from pathlib import Path

COMMANDS = {
    "provider_adapter.py": "providers",
    "inventory_delta.py": "stage",
    "analysis_pipeline.py": "stage",
    "verification_worker.py": "stage",
    "wiki_sync.py": "stage",
}


class EntryScripts(unittest.TestCase):
    def test_each_starts_its_command(self):
        for script, command in COMMANDS.items():
            with self.subTest(script):
                words = [sys.executable, str(Path(__file__).with_name(script)), "--help"]
                done = subprocess.run(words, capture_output=True, encoding="utf-8", errors="replace", timeout=600)
                assert f"skillfolio {command}" in done.stdout, done.stderr


if __name__ == "__main__":
    unittest.main()
