"""`apidefgen.yaml`. `schema.json` defines its keys, `settings` holds them and `reader` reads them."""
