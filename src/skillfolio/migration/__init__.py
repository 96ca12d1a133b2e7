"""Plans, their verification, and the transaction: the only code that writes in a skills root."""
