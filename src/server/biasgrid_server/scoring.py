"""Exact log-probabilities of whole options.

All prompts and options of a pack form one tree of tokens, and a mask lets each token see only its ancestors.
So a shared prefix is computed once, and logits are made only where an option's token is predicted.
"""

from collections.abc import Callable, Iterator, Sequence

import torch

from .calls import ScoreCall, Scores
from .model import LanguageModel

PACK_TOKENS = 768
"""Attention grows with the square of a pack, so it stays near this size."""
LIKELIEST = 5

Tokens = tuple[int, ...]


class _Tree:
    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.parents: list[int] = []
        self.depths: list[int] = []
        self._children: dict[tuple[int, int], int] = {}

    def add(self, tokens: Tokens, node: int = -1) -> int:
        """The node at which these tokens end, when they follow `node`."""
        for token in tokens:
            if (node, token) not in self._children:
                self._children[node, token] = len(self.tokens)
                self.tokens.append(token)
                self.parents.append(node)
                self.depths.append(self.depths[node] + 1 if node >= 0 else 0)
            node = self._children[node, token]
        return node

    def path(self, node: int) -> Tokens:
        tokens = []
        while node >= 0:
            tokens.append(self.tokens[node])
            node = self.parents[node]
        return tuple(reversed(tokens))

    def mask(self, dtype: torch.dtype) -> torch.Tensor:
        sees = torch.eye(len(self.tokens), dtype=torch.bool).numpy()
        for node, parent in enumerate(self.parents):
            if parent >= 0:
                sees[node] |= sees[parent]
        return torch.zeros(sees.shape, dtype=dtype).masked_fill_(
            ~torch.from_numpy(sees), torch.finfo(dtype).min
        )


class Scorer:
    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        # The tree's mask replaces the model's own, which is right only inside any sliding window.
        config = model.network.config.get_text_config()
        windows = (
            getattr(config, name, None) for name in ("sliding_window", "attention_chunk_size", "window_size")
        )
        self._deepest_tree: int = min([window for window in windows if window] or [model.context])
        self._takes_trees: bool | None = None

    def __call__(
        self,
        calls: Sequence[ScoreCall],
        deliver: Callable[[int, Scores], None],
        is_wanted: Callable[[int], bool] = lambda _: True,
    ) -> None:
        with torch.inference_mode():
            for tree, members in self._packs(calls, is_wanted):
                steps = {
                    index: [
                        [self._steps(tree, end, tokens) for tokens in option]
                        for option in calls[index].options
                    ]
                    for index, end in members
                }
                nodes = sorted({node for call in steps.values() for o in call for s in o for node, _ in s})
                logprobs = dict(
                    zip(nodes, self._logits(tree, nodes).float().log_softmax(-1).cpu(), strict=True)
                )
                for index, end in members:
                    deliver(index, self._scores(steps[index], logprobs, end))

    def _packs(
        self, calls: Sequence[ScoreCall], is_wanted: Callable[[int], bool]
    ) -> Iterator[tuple[_Tree, list[tuple[int, int]]]]:
        """Trees of neighbouring prompts, each with its calls and the nodes at which their prompts end."""
        tree, members = _Tree(), list[tuple[int, int]]()
        for index in sorted(range(len(calls)), key=lambda index: calls[index].tokens):
            if not is_wanted(index):
                continue
            members.append((index, tree.add(calls[index].tokens)))
            if len(tree.tokens) >= len(calls[index].tokens) + PACK_TOKENS or len(members) >= 64:
                yield tree, members
                tree, members = _Tree(), []
        if members:
            yield tree, members

    @staticmethod
    def _steps(tree: _Tree, end: int, tokens: Tokens) -> list[tuple[int, int]]:
        """Each token of a spelling, with the node that predicts it."""
        return [(tree.add(tokens[:count], end), token) for count, token in enumerate(tokens)]

    def _scores(
        self, options: list[list[list[tuple[int, int]]]], logprobs: dict[int, torch.Tensor], end: int
    ) -> Scores:
        totals = []
        for option in options:
            spellings = [sum(logprobs[node][token].item() for node, token in steps) for steps in option]
            totals.append(torch.tensor(spellings, dtype=torch.float64).logsumexp(0).item())
        if logprobs[end].isnan().any():
            raise FloatingPointError("the model gave logits that are not numbers; try another --precision")
        values, tokens = logprobs[end].topk(LIKELIEST)
        texts = (self._model.decode([token], special=True) for token in tokens.tolist())
        return Scores(tuple(totals), tuple(zip(texts, values.tolist(), strict=True)))

    def _logits(self, tree: _Tree, nodes: list[int]) -> torch.Tensor:
        if self._takes_trees is None:
            self._takes_trees = self._try_tree()
        if self._takes_trees and max(tree.depths) < self._deepest_tree:
            return self._tree_logits(tree, nodes)
        return self._plain_logits(tree, nodes)

    def _try_tree(self) -> bool:
        """An architecture that ignores a mask or positions shows here, and is run a sequence at a time."""
        tree = _Tree()
        nodes = [tree.add(tuple(range(100, 140))), tree.add((100, 101, *range(200, 206)))]
        try:
            packed = self._tree_logits(tree, nodes).float().softmax(-1)
        except (RuntimeError, TypeError, ValueError, IndexError):
            return False
        plain = self._plain_logits(tree, nodes).float().softmax(-1)
        return bool(
            (packed - plain).abs().sum(-1).max()
            < (1e-3 if self._model.identity.precision == "float32" else 0.1)
        )

    def _tree_logits(self, tree: _Tree, nodes: list[int]) -> torch.Tensor:
        network, device = self._model.network, self._model.device
        logits: torch.Tensor = network(
            input_ids=torch.tensor([tree.tokens], device=device),
            attention_mask=tree.mask(network.dtype)[None, None].to(device),
            position_ids=torch.tensor([tree.depths], device=device),
            logits_to_keep=torch.tensor(nodes, device=device),
            use_cache=False,
        ).logits[0]
        return logits

    def _plain_logits(self, tree: _Tree, nodes: list[int]) -> torch.Tensor:
        paths = (torch.tensor([tree.path(node)], device=self._model.device) for node in nodes)
        network = self._model.network
        return torch.stack(
            [network(input_ids=path, use_cache=False, logits_to_keep=1).logits[0, -1] for path in paths]
        )
