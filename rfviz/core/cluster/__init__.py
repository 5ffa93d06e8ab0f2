"""From proximities to clusters."""
