"""Checking that recorded results reproduce, and packing them for a reviewer."""
