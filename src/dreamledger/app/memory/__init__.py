"""What joins memory to its indexes, models and files."""
