"""The `lint` command: finds mistakes in ApiDefs, and fixes some of them."""
