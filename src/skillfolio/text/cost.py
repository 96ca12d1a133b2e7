"""What a skill costs in an agent's context. These are estimates: each model counts in its own way."""

# The markup around one entry of the skill list.
_ENTRY_TOKENS = 6
_BYTES_A_TOKEN = 4


def listing_tokens(name: str, description: str) -> int:
    return _ENTRY_TOKENS + len(f"{name}{description}".encode()) // _BYTES_A_TOKEN


def text_tokens(text: str) -> int:
    return len(text.encode()) // _BYTES_A_TOKEN
