"""The languages in which ops are presented. Each owns its names, checks and rendering."""
