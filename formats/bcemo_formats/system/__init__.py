"""What differs between Linux, macOS and Windows, so that other code need not ask which it is on."""
