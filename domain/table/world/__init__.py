"""Canon, places, travel and fronts."""
