"""What users can ask for. A feature joins domains to the world, and holds no rule."""
