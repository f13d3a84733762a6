"""The formats of labelled data. Each yields raw records with their places in the file."""
