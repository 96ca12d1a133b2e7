"""The one secret detector, for findings and for masking."""
