"""The layouts in which laboratories and agencies export results."""
