"""Every feature, through each of its interfaces, on a live site."""
