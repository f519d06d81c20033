"""An agent's run, step by step, and what an audit makes of it."""
