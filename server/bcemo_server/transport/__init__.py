"""Thin adapters between the network and the service."""
