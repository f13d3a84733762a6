"""Where models come from: the bundled files, folders and the Hub."""
