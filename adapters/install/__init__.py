"""Our entries in the settings of harnesses."""
