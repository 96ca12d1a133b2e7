"""What `fix` mends. Each repair works on text in memory; only the transaction writes."""
