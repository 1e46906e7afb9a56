"""The networks' speed beside the same networks run the plain way in PyTorch, on bats under 2mer-p.

    neural_speed.py DATA_FOLDER [train] [classify] [large] [paper] [steps] [gpu] [commands]

train and classify time whole commands on two threads; large trains on butterflies-coi; paper and steps time single
steps of the two recipes. The last two need CUDA, and run only if they are named: gpu sets the batched members against
a plain loop, and commands times `train` on the GPU and on all the CPU's cores.
"""

import argparse
import csv
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from timing import BARCODE, Cost, make_reads, timed

THREADS = 2
MEMBERS, EPOCH, STEPS, BATCH = 20, 24, 150 * 24, 30
"""The paper's recipe on the 695 specimens of bats."""
READS = 100_000
GPU_MODELS = "cnn1", "cnn1:fcgr", "att", "cnn2"


def median_seconds(work: Callable[[], object], runs: int = 5) -> float:
    work()
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def plain_step(network, shape, runs: int = 5) -> float:
    """The seconds of a training step written the obvious way, on the device that holds the network."""
    import torch

    device, optimiser = next(network.parameters()).device, torch.optim.Adam(network.parameters())
    pictures = torch.randn(BATCH, shape.channels, shape.rows, shape.columns, device=device)
    labels = torch.randint(shape.species, (BATCH,), device=device)

    def step() -> float:
        optimiser.zero_grad()
        loss = torch.nn.functional.cross_entropy(network(pictures), labels)
        loss.backward()
        optimiser.step()
        return loss.item()

    return median_seconds(step, runs)


def epoch_seconds(plan) -> float:
    """Of one group of members on a GPU."""
    import torch

    from dnabarcode_neural.training import Trainer

    trainer = Trainer(plan.job, plan.design, range(plan.at_once), plan.device)

    def epoch() -> None:
        for _ in range(EPOCH):
            trainer.step(0.001)
        torch.cuda.synchronize()

    return median_seconds(epoch, 3)


@cache
def plain(model: str) -> tuple[float, float]:
    """The seconds of one training step of the paper's network, and the reads that one member classifies a second."""
    import torch  # Not before the commands have run: a child's peak memory starts from its parent's.

    from dnabarcode import api

    torch.set_num_threads(THREADS)
    shape = api.NetworkShape(658, 16, 1, 95, paper=True)
    network, pictures = api.Run().model(model).build(shape), torch.randn(100, 1, shape.rows, shape.columns)
    seconds = plain_step(network, shape)
    network.eval()
    with torch.inference_mode():
        return seconds, len(pictures) / median_seconds(lambda: network(pictures).sum().item(), 3)


class Bench:
    def __init__(self, data: Path, scratch: Path) -> None:
        self.data, self.scratch, self.bats = data, scratch, data / "papers" / "bats.train.fasta.gz"
        self.trainings: dict[str, Cost] = {}
        self.classifications: dict[str, Cost] = {}

    def trained(self, model: str) -> Path:
        db = self.scratch / f"{model.replace(':', '-')}.barcode"
        if model not in self.trainings:
            options = "--model", model, "--threads", THREADS, "--device", "cpu"
            self.trainings[model] = timed(BARCODE, "train", self.bats, "-o", db, *options)
            print(f"train {model}: {self.trainings[model]}; a file of {db.stat().st_size / 1e6:.0f} MB")
        return db

    def train(self) -> None:
        for model in ("cnn1", "cnn2", "att", "cnn1:fcgr"):
            self.trained(model)

    def classify(self) -> None:
        reads = self.scratch / "reads.fasta"
        make_reads(self.bats.with_name("bats.test.fasta.gz"), reads, READS, READS)
        for model in ("cnn1", "cnn2"):
            options = "--db", self.trained(model), "--threads", THREADS, "--device", "cpu"
            self.classifications[model] = timed(BARCODE, "classify", reads, *options)
            print(f"classify {READS:,} distinct reads with {model}: {self.classifications[model]}")

    def large(self) -> None:
        folder, db, table = self.data / "libraries" / "butterflies-coi", self.scratch / "db", self.scratch / "out.tsv"
        with (folder / "truth.tsv").open() as file:
            truth = {row["id"]: row for row in csv.DictReader(file, delimiter="\t")}
        for row in truth.values():
            row["species"] = row["species"].replace("_", " ")
        for options in (("--classifier", "nearest"), ("--model", "cnn1")):
            cost = timed(BARCODE, "train", folder / "reference.fasta.gz", "-o", db, "--threads", THREADS, *options)
            timed(BARCODE, "classify", folder / "queries.fasta.gz", "--db", db, "-o", table)
            with table.open() as file:
                rows = [(row, truth[row["id"]]) for row in csv.DictReader(file, delimiter="\t")]
            best = [row["best_species"] == true["species"] for row, true in rows if true["species_in_library"] == "1"]
            wrong = [row["species"] != true["species"] for row, true in rows if row["species"]]
            print(
                f"butterflies-coi, {options[1]}: train {cost}; {statistics.mean(best):.2%} of best guesses right, "
                f"{statistics.mean(wrong):.2%} of species names wrong"
            )

    def ratios(self) -> None:
        for model in ("cnn1", "cnn2"):
            if model in self.trainings:
                step, reads = plain(model)
                hours = step * STEPS * MEMBERS / 3600
                gain = 3600 * hours / self.trainings[model].seconds
                print(f"plain {model}: {step:.3f} s a step, {hours:.1f} h in all; train is {gain:.0f} times as fast")
                if cost := self.classifications.get(model):
                    members = self._plan(model, "default").members
                    gain = READS / cost.seconds / (reads / members)
                    print(
                        f"plain {members} x {model}: {reads / members:.0f} reads/s; classify is {gain:.0f} times that"
                    )

    def paper(self) -> None:
        """Whole members of a few epochs, start-up and all, as `--recipe paper` trains them: one on each thread."""
        from dnabarcode_neural.training import train_members

        plan = self._plan("cnn1", "paper")
        job = replace(plan.job, schedule=replace(plan.job.schedule, epochs=5))
        seconds = median_seconds(lambda: list(job.run.map(train_members, job, [[0], [1]])), 1)
        both, slow = seconds / (2 * job.schedule.steps), plain("cnn1")[0]
        print(f"a paper cnn1 step: {both * 1000:.1f} ms, plain {slow * 1000:.0f} ms: {slow / both:.1f} times as fast")
        print(f"the same on one thread: {self._step('cnn1', 'paper') * 1000:.1f} ms")

    def steps(self) -> None:
        for model in ("cnn1", "cnn2", "cnn1:1-hot", "cnn1:2mer-p-all"):
            fast, slow = self._step(model, "default"), self._step(model, "default", pictures=True)
            print(f"a default {model} step: {fast * 1000:.0f} ms on contexts, {slow * 1000:.0f} ms on pictures")

    def gpu(self) -> None:
        """Steps of the paper's recipe, the drawing of their batches included."""
        import torch

        for model in GPU_MODELS:
            plan = self._plan(model, "paper", "cuda")
            torch.cuda.reset_peak_memory_stats()
            fast, memory = epoch_seconds(plan) / EPOCH, torch.cuda.max_memory_reserved() / 1e9
            slow = plain_step(plan.design.untrained(0).cuda(), plan.design.shape, 10 * EPOCH)
            print(
                f"{model}: a step of {plan.at_once} members takes {fast * 1000:.1f} ms and {memory:.1f} GB, and of "
                f"one plain member {slow * 1000:.2f} ms: {slow * plan.at_once / fast:.1f} times as fast"
            )

    def commands(self) -> None:
        """Whole `train` commands, calibration included."""
        butterflies = self.data / "libraries" / "butterflies-coi" / "reference.fasta.gz"
        for reference, model, recipe, devices in (
            (self.bats, "cnn1", "paper", ["cuda"]),
            (self.bats, "cnn1", "default", ["cuda", "cpu"]),
            (self.bats, "cnn2", "default", ["cuda", "cpu"]),
            (butterflies, "cnn1", "default", ["cuda", "cpu"]),
        ):
            for device in devices:
                options = "--model", model, "--recipe", recipe, "--device", device
                cost = timed(BARCODE, "train", reference, "-o", self.scratch / "db", *options)
                print(f"{reference}, {model}, {recipe} recipe, {device}: {cost}")

    def _plan(self, model: str, recipe: str, device: str = "cpu"):
        from dnabarcode import api

        run = api.Run(threads=THREADS, device=device, settings=api.Settings(models=[model], recipe=recipe))
        ensemble = run.classifier("ensemble")
        return ensemble.plan(ensemble.names[0], api.Library.build(api.read_reference(self.bats), run).training_set())

    def _step(self, model: str, recipe: str, pictures: bool = False) -> float:
        """The seconds of a training step on one thread, which is what each member gets."""
        from dnabarcode_neural.devices import computing
        from dnabarcode_neural.feeds import Pictures
        from dnabarcode_neural.groups import OnPictures
        from dnabarcode_neural.training import Trainer

        plan = self._plan(model, recipe)
        with computing(plan.device, 1, ""):
            trainer = Trainer(plan.job, plan.design, [0], plan.device)
            if pictures:
                trainer.group = OnPictures(
                    trainer.group.network, Pictures(plan.design, plan.job.specimens, [0], plan.device)
                )
            return median_seconds(lambda: trainer.step(0.001), 1 if pictures else 15)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=["train", "classify", "large", "paper", "steps"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.data, Path(folder))
        for part in ("train", "classify", "large", "commands", "ratios", "paper", "steps", "gpu"):
            if part in (*arguments.parts, "ratios"):
                getattr(bench, part)()
