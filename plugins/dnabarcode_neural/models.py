"""The three networks, each defined once.

Outside the paper's recipe they have no dropout, and a batch normalisation follows each hidden dense layer. Once
trained, that only rescales the layer's weights, so the topology stands; but training takes far fewer steps.
"""

from abc import abstractmethod
from dataclasses import asdict

from torch import nn

from dnabarcode.api import Model, NetworkShape, UsageError
from dnabarcode_neural.layers import Attention, BiLstm, Scaling, SiteDense, SiteNetwork
from dnabarcode_neural.recipe import Pace

STORED_WEIGHTS = 120_000_000
"""Default sizes keep all the members of a model within about this many weights: 240 MB of the trained file."""


class SiteModel(Model):
    """A built-in model. Its sizes go into the trained file, which so outlives any change of the defaults."""

    pace: Pace

    def sizes(self, shape: NetworkShape) -> dict[str, int]:
        given = {name: value for name, value in asdict(self.options).items() if value is not None}
        return self.default_sizes(shape) | given

    def build(self, shape: NetworkShape) -> SiteNetwork:
        return self.network(shape, self.sizes(shape))

    @abstractmethod
    def default_sizes(self, shape: NetworkShape) -> dict[str, int]: ...

    @abstractmethod
    def network(self, shape: NetworkShape, sizes: dict[str, int]) -> SiteNetwork: ...


class Cnn1(SiteModel):
    pace = Pace(members=20, steps=60, epochs=6, batch=256, rate=0.1)

    def default_sizes(self, shape: NetworkShape) -> dict[str, int]:
        return {"hidden": 8 if shape.paper else _units(shape, 16, channels=16)}

    def network(self, shape: NetworkShape, sizes: dict[str, int]) -> SiteNetwork:
        hidden = sizes["hidden"]
        # Held at the mean, the ReLU's threshold always lets some values pass. At the default recipe's high rate, a
        # member can learn to pass none over any other, fixed or free, and is then lost.
        normalisation = nn.BatchNorm2d(16).requires_grad_(shape.paper)
        return SiteNetwork(
            local=[nn.Conv2d(shape.channels, 16, 3, padding=1), normalisation, nn.ReLU(inplace=True)],
            dropout=0.5 if shape.paper else 0,
            dense=SiteDense(shape.rows, 16 * shape.columns, hidden),
            head=[nn.Flatten(), *_normalisation(shape, hidden), nn.Linear(hidden, shape.species)],
        )


class Cnn2(SiteModel):
    pace = Pace(members=4, steps=50, epochs=4, batch=192, rate=0.04)

    def default_sizes(self, shape: NetworkShape) -> dict[str, int]:
        return {"reduce": 1 if shape.paper else 1024 // _units(shape, 32, channels=9)}

    def network(self, shape: NetworkShape, sizes: dict[str, int]) -> SiteNetwork:
        if min(shape.rows, shape.columns) < 2:
            raise UsageError("cnn2 pools pictures of at least 2 by 2: choose another --encoder or --model")
        hidden = 1024 // sizes["reduce"]
        head: list[nn.Module] = [nn.Flatten()]
        for dense in (_passing(shape, hidden), _passing(shape, hidden), nn.Linear(hidden, shape.species)):
            head += [*_normalisation(shape, hidden, shift=1), nn.ReLU(), dense]
        first, second = nn.Conv2d(shape.channels, 16, 5, padding=2), nn.Conv2d(16, 36, 5, padding=2)
        for layer in () if shape.paper else (first, second):  # As in cnn1: fixed thresholds, and gentler steps.
            assert layer.bias is not None
            layer.bias.requires_grad_(False).zero_()
            layer.weight.data *= 20
        return SiteNetwork(
            local=[first, nn.ReLU(), second, nn.MaxPool2d(2), nn.ReLU()],  # Pooling and ReLU commute.
            dropout=0.2 if shape.paper else 0,
            dense=SiteDense(shape.rows // 2, 36 * (shape.columns // 2), hidden),
            head=head,
        )


class Att(SiteModel):
    pace = Pace(members=20, steps=60, epochs=6, batch=256, rate=0.03)

    def default_sizes(self, shape: NetworkShape) -> dict[str, int]:
        return {}

    def network(self, shape: NetworkShape, sizes: dict[str, int]) -> SiteNetwork:
        tokens, features = sizes["tokens"], shape.channels * shape.columns
        if tokens > shape.rows:
            raise UsageError(f"att.tokens={tokens} is more than the {shape.rows} rows of a picture")
        # A lone token attends to itself alone, whatever its query and key: only its value is needed.
        units, attention = (64, []) if tokens == 1 else (3 * 64, [Attention(heads=8)])
        # The paper's attention layer gives out a token as wide as it came in.
        # Adam's steps on so many inputs saturate the LSTM's gates for good, unless those inputs are normalised and
        # scaled down. Both fold into the neighbouring weights.
        width = shape.rows * features // tokens if shape.paper else 64
        return SiteNetwork(
            local=[],
            dropout=0,
            dense=SiteDense(shape.rows, features, units, tokens),
            head=[
                nn.Flatten(),
                nn.BatchNorm1d(tokens * units),
                nn.Unflatten(1, (tokens, units)),
                *attention,
                nn.Linear(64, width),
                *([Scaling(64 / width)] if shape.paper else []),
                BiLstm(width, 100),
                nn.BatchNorm1d(200),
                nn.Linear(200, shape.species),
            ],
        )


def _units(shape: NetworkShape, least: int, channels: int) -> int:
    """Twice as many hidden units above 64, 256 and 2,048 species, as far as one member's weights allow."""
    wanted = least << sum(shape.species > step for step in (64, 256, 2048))
    room = STORED_WEIGHTS // (shape.rows * shape.columns * channels)
    return max(min(wanted, 1 << max(room.bit_length() - 1, 0)), 4)


def _normalisation(shape: NetworkShape, units: int, shift: float = 0) -> list[nn.Module]:
    """A `shift` of 1 lets most values through a following ReLU at first."""
    layer = nn.BatchNorm1d(units)
    nn.init.constant_(layer.bias, shift)
    return [] if shape.paper else [layer]


def _passing(shape: NetworkShape, units: int) -> nn.Linear:
    """A layer that at first passes its input on, so that a deep head learns as fast as a shallow one.

    Its weights start large because the next normalisation ignores their scale, while Adam's steps do not.
    """
    layer = nn.Linear(units, units)
    if not shape.paper:
        layer.weight.data.zero_().diagonal().fill_(10)
    return layer
