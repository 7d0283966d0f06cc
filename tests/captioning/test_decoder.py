import itertools

import numpy as np
import pytest
import torch

from graphdsm.features.text.tokens import tokenize
from graphdsm.models.captioner import Decoder, DecoderShape, beam_search
from graphdsm.models.training import Captions, Examples, Settings, Training
from graphdsm.models.vocabulary import END, Vocabulary


def naive_score(decoder, picture, tokens, longest):
    targets = torch.tensor([*tokens, END][:longest])
    logs = decoder(1, picture[None], torch.tensor([[END, *targets[:-1]]]))[0].log_softmax(-1)
    return logs[range(len(targets)), targets].sum().item() / len(targets) ** 0.7


@pytest.mark.parametrize("regions", [0, 3])
def test_a_wide_beam_finds_what_enumeration_finds(regions):
    torch.manual_seed(regions)
    decoder = Decoder(DecoderShape([9, 5], 6, regions, 4, 8, 12)).eval()
    pictures = torch.randn(2, 6 + 4 * regions) * 3
    captions = [list(tokens) for length in (1, 2, 3) for tokens in itertools.product((2, 3, 4), repeat=length)]
    for picture, found in zip(pictures, beam_search(decoder, 1, pictures, beam=50, longest=3)):
        expected = sorted(
            ((tokens, naive_score(decoder, picture, tokens, 3)) for tokens in captions), key=lambda x: -x[1]
        )
        assert [tokens for tokens, _ in found] == [tokens for tokens, _ in expected]
        assert [score for _, score in found] == pytest.approx([score for _, score in expected], abs=1e-4)


def test_no_three_words_are_said_twice():
    torch.manual_seed(0)
    decoder = Decoder(DecoderShape([5], 6, 0, 0, 8, 12))
    decoder.word_biases[0].data[END] = -50
    for tokens, _ in beam_search(decoder, 0, torch.randn(1, 6), beam=4, longest=14)[0]:
        trigrams = list(zip(tokens, tokens[1:], tokens[2:]))
        assert len(set(trigrams)) == len(trigrams) == 12


def small_training(validation_words, **settings):
    """The one region that is not noise shows the caption's word; the global vector shows nothing."""
    random = np.random.default_rng(0)
    regions, words = random.normal(0, 0.1, (120, 4, 8)), np.arange(120) % 3
    regions[range(120), random.integers(4, size=120), words] = 3
    train = Captions(np.arange(90), [[2 + word] for word in words[:90]])
    validation = Captions(np.arange(90, 120), [[2 + word] for word in validation_words(words[90:])])
    chosen = Settings(width=16, hidden=16, dropout=0, learning_rate=0.02, **settings)
    training = Training(
        *(Examples(np.zeros((120, 2)), regions, [part]) for part in (train, validation)),
        [np.zeros((3, 16), np.float32)],
        chosen,
    )
    while not training.finished:
        training.run_epoch()
    return training, words[90:]


def test_attention_finds_the_telling_region():
    training, words = small_training(lambda words: words, epochs=3)
    found = beam_search(training.decoder, 0, training.train.features[90:], beam=2, longest=3)
    assert [beam[0][0] for beam in found] == [[2 + word] for word in words]


def test_training_runs_on_a_device_without_foreach_kernels(monkeypatch):
    """Apple's GPUs have none."""
    for probe in ("_device_has_foreach_support", "_has_foreach_support"):
        monkeypatch.setattr(torch.nn.utils.clip_grad, probe, lambda *arguments: False)
    training, _ = small_training(lambda words: words, epochs=1)
    assert np.isfinite(training.losses).tolist() == [True]


def test_training_stops_when_validation_stops_improving_and_keeps_the_best_weights():
    training, _ = small_training(lambda words: (words + 1) % 3, epochs=40)
    assert len(training.losses) == np.argmin(training.losses) + 3 < 40
    assert not torch.equal(training.best["out.weight"], training.decoder.output_projection.weight.cpu())


@pytest.mark.parametrize(
    ("lang", "texts"),
    [
        ("de", ["Ein Hund, der ein T-Shirt trägt.", "Ein Junge und ein Junge.", "Eine junge Frau."]),
        ("fr", ["Un chien court sur l'herbe.", "Un homme à Paris."]),
        ("en", ["a dog's ball in New York", "two dogs"]),
        ("zh", ["一只狗在草地上跑。", "两个孩子在玩。"]),
    ],
)
def test_captions_are_written_as_the_training_texts_are(lang, texts):
    words = tokenize(texts, lang)
    vocabulary = Vocabulary.learn(texts, words)
    assert [vocabulary.write(vocabulary.decode(vocabulary.encode(caption))) for caption in words] == texts
