"""Settings and everything that skillfolio stores."""
