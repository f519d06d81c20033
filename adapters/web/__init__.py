"""The debugger's static files."""
