"""How many members a design gets, how many train at once, and what that will cost."""

import math
import time
from dataclasses import dataclass, replace
from typing import Self

import torch

from dnabarcode.api import BarcodeError, SiteEncoder
from dnabarcode_neural.design import Design
from dnabarcode_neural.devices import CPU, computing, device_for, fitting, free_memory
from dnabarcode_neural.models import STORED_WEIGHTS, SiteModel
from dnabarcode_neural.recipe import Pace
from dnabarcode_neural.training import Job, Trainer, advice_for, side_by_side

PAPER_MEMBERS = 20
CLUSTER_GROUP = 5
"""The most members in one group on a cluster, where other GPUs should get some too."""


def pace_of(design: Design) -> Pace:
    if not isinstance(design.model, SiteModel):
        return Pace()
    if isinstance(design.encoder, SiteEncoder):
        return design.model.pace
    # Without contexts to share, a step costs in proportion to its batch, and much more.
    return replace(design.model.pace, members=4, steps=80, epochs=4, batch=96)


def default_members(design: Design) -> int:
    """Follows from the data's shape, never from the machine."""
    if design.shape.paper:
        return PAPER_MEMBERS
    return max(1, min(pace_of(design).members, STORED_WEIGHTS // max(design.weights, 1)))


@dataclass(frozen=True)
class Plan:
    job: Job
    design: Design
    device: torch.device
    members: int
    at_once: int
    """Members in training at one time: on a thread each on a CPU, and as one batched network on a GPU."""
    memory: int

    @classmethod
    def of(cls, job: Job, design: Design, members: int) -> Self:
        """Refuses a job that cannot fit."""
        device = device_for(job.run.device, job.working_memory(design, on_cpu=False))
        kept = members * design.weights * (6 if design.built_in else 8)  # As stored, and as networks ready for reads.
        working = job.working_memory(design, on_cpu=device == CPU)
        free = free_memory(CPU)
        room = free - kept if device == CPU else free_memory(device)
        if kept > free or working > room:
            fewer = "lower --members, or " if members > 1 and working + kept / members <= free else ""
            short = CPU if kept > free else device
            need, free = (kept + working, free) if short == CPU else (working, room)
            raise BarcodeError(
                f"{members} x {design.name} would need {_size(need)} of memory, and {_size(free)} is free: "
                f"{fewer}{advice_for(short)}"
            )
        if device == CPU:
            most = job.run.threads if side_by_side(design, device) else 1
        else:
            most = 1 if not design.built_in else CLUSTER_GROUP if job.run.cluster else members
        at_once = min(most, members, fitting(room, working))
        return cls(job, design, device, members, at_once, kept + at_once * working)

    def groups(self, members: list[int]) -> list[list[int]]:
        size = 1 if self.device == CPU else self.at_once
        return [members[start : start + size] for start in range(0, len(members), size)]

    def seconds(self, members: list[int]) -> float:
        """The time that training these will take, from a few steps of a group that is then thrown away."""
        threads = 1 if side_by_side(self.design, self.device) else self.job.run.threads
        with computing(self.device, threads, advice_for(self.device)):
            trainer = Trainer(self.job, self.design, self.groups(members)[0], self.device)
            ends = []
            for _ in range(3):
                trainer.step(0)
                trainer.optimiser.weights[0].sum().item()  # Waits for the device.
                ends.append(time.perf_counter())
        step = min(ends[1] - ends[0], ends[2] - ends[1])
        return step * self.job.schedule.steps * math.ceil(len(members) / self.at_once)

    def summary(self, members: list[int]) -> str:
        return (
            f"Training {len(members)} x {self.design.name} ({self.design.weights:,} weights, "
            f"{self.job.schedule.epochs} epochs) on {self.device.type}: "
            f"expect about {_duration(self.seconds(members))} and {_size(self.memory)} of memory"
        )


def _duration(seconds: float) -> str:
    unit, name = (1, "s") if seconds < 120 else (60, "min") if seconds < 7200 else (3600, "h")
    return f"{math.ceil(seconds / unit)} {name}"


def _size(count: int) -> str:
    return f"{max(count / 1e9, 0.1):.1f} GB"
