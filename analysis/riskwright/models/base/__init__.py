"""The plain records in which a fitted model describes itself, whatever its family."""
