"""What a handler has at hand in a turn: its context, replies, questions and the card."""
