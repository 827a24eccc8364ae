"""What HiGHS does for a problem that is linear, or linear but for some terms."""
