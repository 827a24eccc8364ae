"""Other libraries on the same simulators. They need PyTorch, which the project does not install."""
