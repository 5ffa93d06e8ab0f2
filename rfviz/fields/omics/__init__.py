"""Omics."""
