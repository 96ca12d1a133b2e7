"""Earlier versions of skills: recording them, finding them, and showing what changed."""
