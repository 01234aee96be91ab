"""What is due, and when. Knows neither Telegram nor the model."""
