"""One module for each page that takes something for granted, such as the reader's own model."""
