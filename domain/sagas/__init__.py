"""The story of a run, its lessons, and the Animus that it perturbs."""
