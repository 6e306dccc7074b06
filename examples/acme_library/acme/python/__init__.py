"""The implementation of what `acme` exports."""
