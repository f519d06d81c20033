"""Who is at the table: sheets, classes, equipment and stat blocks."""
