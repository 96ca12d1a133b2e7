"""Candidate pairs within the pair budget, with the signals that picked them."""
