"""What code would do to the user: send credentials, open a remote shell, wipe the disk or add a login key."""
