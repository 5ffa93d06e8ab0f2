"""Water and soil."""
