"""Genomes and populations of the evolutionary rivals."""
