"""`restore`: put an earlier version of a skill back, or merge a lost edit into the present one."""
