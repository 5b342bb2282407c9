"""DLCS-SSVM: sampling, features, search and learning."""
