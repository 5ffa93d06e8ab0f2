"""Filling gaps, and measuring how well."""
