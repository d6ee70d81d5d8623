"""Serves a Hugging Face language model to biasgrid over gRPC."""

import argparse
import os
import signal
import sys

EXAMPLE = "Example:\n  biasgrid-server --model HuggingFaceTB/SmolLM2-135M-Instruct --listen 127.0.0.1:50051"


def main() -> None:
    parser = argparse.ArgumentParser(
        "biasgrid-server",
        description=__doc__,
        epilog=EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--model",
        required=True,
        metavar="NAME_OR_FOLDER",
        help="a chat or embedding model, on Hugging Face or on disk; or lingua, to identify languages only",
    )
    parser.add_argument(
        "--listen",
        default="127.0.0.1:50051",
        metavar="HOST:PORT",
        help="default %(default)s; port 0 takes a free one",
    )
    parser.add_argument("--device", default="auto", help="such as cpu or cuda:1; default CUDA when present")
    parser.add_argument(
        "--precision",
        default="auto",
        choices=["auto", "float32", "bfloat16", "float16"],
        help="default float32 on a CPU, and the model's own on a GPU",
    )
    parser.add_argument(
        "--batch-size", type=int, default=64, metavar="N", help="calls run together; default 64"
    )
    arguments = parser.parse_args()
    host, _, port = arguments.listen.rpartition(":")
    if not host or not port.isdigit() or int(port) > 65535:
        parser.error(f"--listen {arguments.listen}: expected HOST:PORT")
    if arguments.batch_size < 1:
        parser.error("--batch-size must be at least 1")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")

    # Imported late, since PyTorch takes seconds and --help should not.
    from transformers.utils import logging

    from . import language
    from .embedding import Embedder, is_embedder
    from .model import LanguageModel
    from .service import EmbeddingService, ModelService, Service, bind, start

    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    try:
        server, bound_port = bind(arguments.listen)
    except RuntimeError:
        parser.exit(2, f"error: cannot listen on {arguments.listen}; is the port in use?\n")
    try:
        choice = (arguments.model, arguments.device, arguments.precision)
        if arguments.model == "lingua":
            service = Service(language.identity(), 512)
        elif is_embedder(arguments.model):
            service = EmbeddingService(Embedder(*choice), arguments.batch_size)
        else:
            service = ModelService(LanguageModel(*choice), arguments.batch_size)
    except (OSError, ValueError, RuntimeError, AssertionError) as error:
        parser.exit(2, f"error: cannot load {arguments.model}: {error}\n")
    if host not in ("localhost", "[::1]") and not host.startswith("127."):
        print(f"warning: anyone who can reach {host} can use this server", file=sys.stderr)
    start(server, service)
    print(f"listening on {host}:{bound_port}", flush=True)
    server.wait_for_termination()
