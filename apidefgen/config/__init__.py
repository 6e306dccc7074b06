"""`apidefgen.yaml`, whose keys `schema.json` defines."""
