"""Problem files, which the Python client and the server read alike."""
