"""The pass that proposes changes to memory."""
