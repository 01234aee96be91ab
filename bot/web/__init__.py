"""What listens on the port."""
