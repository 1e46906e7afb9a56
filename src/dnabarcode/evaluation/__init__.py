"""How well a way of training does on specimens that it has not seen."""
