"""Four audits of single skills, on one rule engine."""
