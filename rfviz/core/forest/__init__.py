"""Trees, the real-versus-synthetic forest, and the proximity it defines."""
