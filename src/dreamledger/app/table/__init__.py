"""What joins the table to dice keys, files and other domains."""
