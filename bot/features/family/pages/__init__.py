"""The pages for those who look after someone, and the simple view for those who are looked after."""
