"""R's console text, and HTML for notebooks, from labelled arrays."""
