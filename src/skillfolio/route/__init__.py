"""`route`: which skills a request would draw."""
