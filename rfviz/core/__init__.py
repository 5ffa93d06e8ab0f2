"""The method: arrays in, numbers out. `published.py` shows it from end to end."""
