"""The files of trees."""
