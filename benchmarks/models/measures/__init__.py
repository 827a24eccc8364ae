"""What is measured: each module is one of the command's tables, or a contender in them."""
