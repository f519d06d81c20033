"""Read models of trees."""
