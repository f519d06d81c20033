"""Language models: behind an OpenAI-compatible endpoint, or run as a program."""
