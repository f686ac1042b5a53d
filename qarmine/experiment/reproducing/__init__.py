"""Checking that recorded results still come out, and packing them for a reviewer."""
