"""What a reviewer can be asked about."""

from typing import Literal

PacketKind = Literal["pair", "list", "scorecard", "check", "rating", "route", "requests", "draft"]
