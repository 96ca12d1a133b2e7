"""Stub."""

import os
from typing import NamedTuple


class C(NamedTuple):
    name: str
    argv: list

    def prepare(self, scratch):
        return self.argv, {}


def confined(argv):
    return C(os.path.basename(argv[0]), list(argv))
