"""What a regulator asks: what background is, which sites are affected, and what is changing."""
