"""English as every domain reads it: sentences, stems and lists of words."""
