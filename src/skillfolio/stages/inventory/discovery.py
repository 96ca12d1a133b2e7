"""The search for skills, under the name that 0.1.0 gave it. Other commands share it, so it lies in a lower layer."""

from skillfolio.skill.discovery import Discovery, Found, discover, is_present

__all__ = ["Discovery", "Found", "discover", "is_present"]
