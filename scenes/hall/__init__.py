"""A banquet hall at night, lit by thousands of candles and bulbs."""
