"""One family of file formats a file. Each gives `Contents`, with nothing typed by guesswork."""
