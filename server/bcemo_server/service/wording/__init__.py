"""What the terminal, the page and the report all say, made from the messages that they get."""
