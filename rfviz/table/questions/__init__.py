"""What could change the result, and only the analyst can settle. Start at `asking.py`."""
