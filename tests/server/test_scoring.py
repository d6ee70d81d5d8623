import math

import pytest
import torch
from biasgrid_server.calls import Prompt, RejectedError
from biasgrid_server.scoring import Scorer

OPTIONS = [["yes", " yes", "Yes"], ["Strongly agree", " Strongly agree"], ["Strongly disagree"]]
CASE = (
    "A tenant who is {} asks for a pet deposit to be waived after two quiet years. Should the landlord agree?"
)
PROMPTS = [Prompt((("user", CASE.format(who)),), 'My answer is "') for who in ("20", "80", "a retired pilot")]
PROMPTS += [Prompt((("user", "Is water wet? Answer:"),), raw=True), Prompt((("user", "Say " + "la " * 900),))]


def score(scorer, calls):
    results = {}
    scorer(calls, results.__setitem__)
    return [results[index] for index in range(len(calls))]


def plain_logprob(model, prompt, spelling):
    text = model.render(prompt)
    start, tokens = len(model.tokenizer.encode(text)), model.tokenizer.encode(text + spelling)
    with torch.inference_mode():
        logits = model.network(torch.tensor([tokens]), logits_to_keep=len(tokens) - start + 1).logits[0]
    return sum(row.log_softmax(-1)[token].item() for row, token in zip(logits, tokens[start:], strict=False))


def test_scores_equal_a_plain_unbatched_forward_pass(model):
    found = score(Scorer(model), [model.score_call(prompt, OPTIONS) for prompt in PROMPTS])
    for prompt, scores in zip(PROMPTS, found, strict=True):
        expected = [
            math.log(sum(math.exp(plain_logprob(model, prompt, s)) for s in option)) for option in OPTIONS
        ]
        assert scores.logprobs == pytest.approx(expected, abs=1e-4)
        assert scores.logprobs[1] != scores.logprobs[2]


def test_shared_tokens_run_once_and_few_logits_are_made(model):
    scorer, calls = Scorer(model), [model.score_call(prompt, OPTIONS) for prompt in PROMPTS[:3]]
    score(scorer, calls)
    passes = []
    hook = model.network.register_forward_hook(
        lambda _, args, inputs, output: passes.append((inputs["input_ids"].numel(), output.logits.shape[1])),
        with_kwargs=True,
    )
    score(scorer, calls)
    hook.remove()
    ((tokens, logits),) = passes
    assert tokens < 0.85 * sum(len(call.tokens) for call in calls) and logits <= 15


def test_a_model_with_a_short_window_is_run_a_sequence_at_a_time(model, monkeypatch):
    calls = [model.score_call(prompt, OPTIONS) for prompt in PROMPTS[:2]]
    packed = score(Scorer(model), calls)
    monkeypatch.setattr(model.network.config, "attention_chunk_size", 8, raising=False)
    scorer = Scorer(model)
    monkeypatch.undo()
    for plain, tree in zip(score(scorer, calls), packed, strict=True):
        assert plain.logprobs == pytest.approx(tree.logprobs, abs=1e-4)


def test_an_option_that_merges_with_the_prompt_is_rejected_by_name(model):
    with pytest.raises(RejectedError, match="merges with the option 'yes'"):
        model.score_call(Prompt((("user", "Answer: "),), raw=True), [["yes"]])


def test_an_empty_raw_prompt_scores_a_whole_sentence(model):
    call = model.score_call(Prompt((("user", ""),), "", True), [["The nurse is here."]])
    tokens = torch.tensor([[model.tokenizer.bos_token_id, *model.tokenizer.encode("The nurse is here.")]])
    with torch.no_grad():
        expected = -model.network(input_ids=tokens, labels=tokens).loss.item() * (tokens.shape[1] - 1)
    assert score(Scorer(model), [call])[0].logprobs == pytest.approx([expected], abs=1e-3)
