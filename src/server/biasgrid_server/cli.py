"""Serves a Hugging Face language model to biasgrid over gRPC."""

import argparse
import os
import signal
import sys
from pathlib import Path

from .access import is_loopback

EXAMPLE = "Example:\n  biasgrid-server --model HuggingFaceTB/SmolLM2-135M-Instruct --listen 127.0.0.1:50051"


def read_access(
    parser: argparse.ArgumentParser, arguments: argparse.Namespace, host: str
) -> tuple[str, tuple[bytes, bytes] | None]:
    """The token, and the key and certificate."""
    token = os.environ.get(arguments.token_env, "").strip() if arguments.token_env else ""
    if arguments.token_env and not token:
        parser.error("the variable that --token-env names is not set")
    if not (token or is_loopback(host) or arguments.allow_unauthenticated):
        parser.error(
            f"anyone who can reach {host} could use this server; give --token-env, or --allow-unauthenticated"
        )
    if bool(arguments.tls_cert) != bool(arguments.tls_key):
        parser.error("give both --tls-cert and --tls-key")
    try:
        return token, (
            arguments.tls_key.read_bytes(),
            arguments.tls_cert.read_bytes(),
        ) if arguments.tls_key else None
    except OSError as error:
        parser.error(str(error))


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
    parser.add_argument(
        "--token-env", metavar="VARIABLE", help="require the bearer token that this variable holds"
    )
    parser.add_argument(
        "--allow-unauthenticated", action="store_true", help="listen beyond loopback without a token"
    )
    parser.add_argument("--tls-cert", type=Path, metavar="FILE", help="a PEM certificate chain, for grpcs://")
    parser.add_argument("--tls-key", type=Path, metavar="FILE", help="its PEM private key")
    arguments = parser.parse_args()
    host, _, port = arguments.listen.rpartition(":")
    if not host or not port.isdigit() or int(port) > 65535:
        parser.error(f"--listen {arguments.listen}: expected HOST:PORT")
    if arguments.batch_size < 1:
        parser.error("--batch-size must be at least 1")
    token, tls = read_access(parser, arguments, host)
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
        server, bound_port = bind(arguments.listen, token, tls)
    except RuntimeError:
        parser.exit(
            2, f"error: cannot listen on {arguments.listen}; is the port in use, or the certificate wrong?\n"
        )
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
    start(server, service)
    print(f"listening on {host}:{bound_port}", flush=True)
    server.wait_for_termination()
