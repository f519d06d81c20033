"""Read models of the ledger's own events, and the forms that every domain's take."""
