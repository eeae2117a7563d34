"""Arrays in, arrays out: reduce the rows, decompose, settle the signs, project."""
