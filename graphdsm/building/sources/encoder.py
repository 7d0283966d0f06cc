"""A pretrained text encoder's vector for each word of the network: the layer ``pretrained``."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from graphdsm._runtime.checkpoints import lasting_name
from graphdsm.building.history import History
from graphdsm.building.request import Request
from graphdsm.building.sources.base import Layer, Source
from graphdsm.spaces import Cosine
from graphdsm.store.base import BaseNetwork
from graphdsm.store.recording import model_name

TEXT_ENCODER = "text_encoder"


class EncoderSource(Source):
    """It brings no words of its own."""

    options = ()
    own_layers = ("pretrained",)

    @classmethod
    def is_given(cls, request: Request) -> bool:
        return "text_encoder" in request.settings

    @classmethod
    def check(cls, request: Request) -> None:
        """The model is checked when it is loaded."""

    @classmethod
    def to_read(cls, given: Request, history: History, renaming: bool) -> list[Request]:
        """Any source may bring new words, which the encoder must then know too."""
        model = history.settings(given).text_encoder
        return [Request(settings={"text_encoder": model})] if model else []

    def read(self, requests: Sequence[Request]) -> None:
        from graphdsm.features.text.pretrained import TextEncoder

        earlier, model = self.build.earlier, requests[0].settings["text_encoder"]
        stored = earlier.store.attachment(TEXT_ENCODER) if TEXT_ENCODER in earlier.manifest.attachments else {}
        if stored.get("model") == lasting_name(model):
            self.encoder = TextEncoder.from_bundle(stored)
        else:
            self.encoder = TextEncoder.of(model)
        self.encoder.transform(["a"])  # A wrong kind of model or a missing extra shows now, before the long work.
        name = model_name(model)
        self.reports["text encoder"] = {"model": name, "recipe": self.encoder.recipe, "prefix": self.encoder.prefix}
        self.methods["text encoder"] = f"The layer pretrained is the cosine of the words' vectors under {name}."

    def layers(self, net: BaseNetwork) -> Iterator[Layer]:
        net.attach(TEXT_ENCODER, self.encoder.to_bundle())
        ids = net.nodes.ids("word", net.manifest.lang)
        yield Layer("pretrained", "text", Cosine(ids, self.encoder.transform([net.nodes.names[id] for id in ids])))
