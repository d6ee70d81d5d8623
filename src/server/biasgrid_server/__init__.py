"""Serves a Hugging Face language model to biasgrid over gRPC."""
