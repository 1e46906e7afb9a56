from torch import nn

from dnabarcode.api import Model, NetworkShape


class Perceptron(Model):
    def build(self, shape: NetworkShape) -> nn.Module:
        inputs, hidden = shape.rows * shape.columns * shape.channels, self.options.hidden
        return nn.Sequential(nn.Flatten(), nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, shape.species))
