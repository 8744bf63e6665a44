"""Raw posts to tagged tokens with offsets."""
