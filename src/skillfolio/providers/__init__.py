"""Where each agent keeps its skills."""
