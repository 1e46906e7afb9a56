"""The three networks, each defined once.

Outside the paper's recipe they have no dropout, and a batch normalisation follows each hidden dense layer. Once
trained, that is a rescaling of the layer's weights, so the topology stands; but training takes far fewer steps.
"""

from abc import abstractmethod
from dataclasses import asdict

from torch import nn

from dnabarcode.api import Model, NetworkShape, UsageError
from dnabarcode_neural.layers import Attention, BiLstm, SiteDense, SiteNetwork
from dnabarcode_neural.recipe import Pace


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
        return {"hidden": 8 if shape.paper else _units(shape.species)}

    def network(self, shape: NetworkShape, sizes: dict[str, int]) -> SiteNetwork:
        hidden = sizes["hidden"]
        normalisation = nn.BatchNorm2d(16)
        if not shape.paper:  # Blank parts of a picture start below the ReLU's threshold, and so add nothing.
            nn.init.constant_(normalisation.bias, -1)
        return SiteNetwork(
            local=[nn.Conv2d(shape.channels, 16, 3, padding=1), normalisation, nn.ReLU(inplace=True)],
            dropout=0.5 if shape.paper else 0,
            dense=SiteDense(shape.rows, 16 * shape.columns, hidden),
            head=[nn.Flatten(), *_normalisation(shape, hidden), nn.Linear(hidden, shape.species)],
        )


class Cnn2(SiteModel):
    pace = Pace(members=4, steps=60, epochs=4, batch=192, rate=0.06)

    def default_sizes(self, shape: NetworkShape) -> dict[str, int]:
        return {"reduce": 1 if shape.paper else 1024 // (2 * _units(shape.species))}

    def network(self, shape: NetworkShape, sizes: dict[str, int]) -> SiteNetwork:
        if min(shape.rows, shape.columns) < 2:
            raise UsageError("cnn2 pools pictures of at least 2 by 2: choose another --encoder or --model")
        hidden = 1024 // sizes["reduce"]
        head: list[nn.Module] = [nn.Flatten()]
        for outputs in (hidden, hidden, shape.species):
            head += [*_normalisation(shape, hidden), nn.ReLU(), nn.Linear(hidden, outputs)]
        first, second = nn.Conv2d(shape.channels, 16, 5, padding=2), nn.Conv2d(16, 36, 5, padding=2)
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
        width = shape.rows * features // tokens if shape.paper else 64
        return SiteNetwork(
            local=[],
            dropout=0,
            dense=SiteDense(shape.rows, features, units, tokens),
            head=[
                nn.Flatten(),
                *_normalisation(shape, tokens * units),
                nn.Unflatten(1, (tokens, units)),
                *attention,
                nn.Linear(64, width),
                BiLstm(width, 100),
                nn.BatchNorm1d(200),
                nn.Linear(200, shape.species),
            ],
        )


def _units(species: int) -> int:
    return 16 if species <= 32 else 32 if species <= 256 else 64


def _normalisation(shape: NetworkShape, units: int) -> list[nn.Module]:
    return [] if shape.paper else [nn.BatchNorm1d(units)]
