"""How stored rows are put into words."""
