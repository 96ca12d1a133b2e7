"""From a request to the skills that it would draw."""
