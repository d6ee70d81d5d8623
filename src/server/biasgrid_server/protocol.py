"""The messages and stubs of model_service.proto, compiled on import so that they fit any protobuf version."""

import sys
from pathlib import Path
from typing import Any

import grpc

messages: Any
services: Any

# The compiler looks for the file along sys.path.
sys.path.append(str(Path(__file__).parent))
try:
    messages, services = grpc.protos_and_services("model_service.proto")
finally:
    sys.path.remove(str(Path(__file__).parent))
